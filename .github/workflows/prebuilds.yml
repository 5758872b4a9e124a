# Builds the addon on each platform, tries it there, and packs one tarball that holds them all.
name: Prebuilds

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  BUILD_AND_TRY: npm run prepare && PREBUILDS_ONLY=1 npm test -- test/link/ test/channel/ test/examples/

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        # A binary needs a C library as new as the one that it was built with, so the runner's own would not do.
        system: [trixie, alpine]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      # Not a job's container, since actions cannot run in Alpine on Arm.
      - run: >-
          docker run --rm --init --volume "$PWD:/waterspout" --workdir /waterspout node:26-${{ matrix.system }}
          sh -ec "if command -v apk; then apk add bash g++ linux-headers make openssl python3; fi; $BUILD_AND_TRY"
      - uses: actions/upload-artifact@v5
        with:
          name: prebuild-${{ matrix.runner }}-${{ matrix.system }}
          path: prebuilds/
          if-no-files-found: error

  macos:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - run: sh -ec "$BUILD_AND_TRY"
      - uses: actions/upload-artifact@v5
        with:
          name: prebuild-${{ matrix.runner }}
          path: prebuilds/
          if-no-files-found: error

  pack:
    needs: [linux, macos]
    runs-on: ubuntu-24.04
    # Packing builds this platform's addon once more.
    container: node:26-trixie
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          pattern: prebuild-*
          path: prebuilds/
          merge-multiple: true
      - run: npm pack --loglevel=notice
      - uses: actions/upload-artifact@v5
        with:
          name: tarball
          path: waterspout-*.tgz
          if-no-files-found: error
