# waterspout run examples/flux/letters.yaml
# A spout of Storm's, a Python bolt and a TypeScript bolt. It runs until Ctrl-C, and then prints the counts.
name: flux-letters

config:
  topology.max.spout.pending: 100

spouts:
  - id: names
    className: org.apache.storm.testing.TestWordSpout

bolts:
  - id: letters
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, letters.py], [letter]]
    parallelism: 2
  - id: count
    module: ./count.ts

streams:
  - { from: names, to: letters, grouping: { type: SHUFFLE } }
  - { from: letters, to: count, grouping: { type: FIELDS, args: [letter] } }
