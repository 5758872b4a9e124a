# In a clone:
#   npm pack --pack-destination examples/kubernetes
#   docker build --tag waterspout-example:0.1.0 examples/kubernetes

# It has a compiler, in case the tarball's addon was built for another platform.
FROM node:26-trixie AS build
WORKDIR /app
COPY waterspout-*.tgz /tmp/
RUN echo '{"type":"module"}' > package.json && npm install /tmp/waterspout-*.tgz

FROM node:26-trixie-slim
WORKDIR /app
COPY --from=build /app .
COPY topology.ts .
USER 1000
# Node itself, with no shell or npm in front of it to swallow SIGTERM.
ENTRYPOINT ["node", "node_modules/waterspout/dist/cli.js"]
CMD ["run", "topology.ts"]
