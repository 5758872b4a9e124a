#!/usr/bin/env bash
# Runs the tests that exercise the addon, with a build of it under the address and undefined-behaviour sanitizers.
# It needs Linux and GCC. Arguments go to Vitest, in place of the usual files.
set -euo pipefail

source scripts/cmake.sh

out=$PWD/out/address
cmake_build "$out" Debug address,undefined addon
node scripts/build.js js

export WATERSPOUT_PREBUILD=$out/addon
[[ $(node -p "require('node-gyp-build').path()") == "$WATERSPOUT_PREBUILD"/* ]] ||
  { echo 'The tests would load another build of the addon.' >&2; exit 1; }

(($#)) || set -- test/link test/channel test/allocate

# Reports go to files, since a test may expect a worker to die and never show what it printed.
reports=$out/reports
rm -rf "$reports" && mkdir "$reports"
status=0
# Node is not built with the sanitizer, so the runtime must be loaded first. Node frees little at exit, so leaks are
# left to the tests that count blocks, threads and descriptors.
LD_PRELOAD=$(c++ -print-file-name=libasan.so) \
  ASAN_OPTIONS="detect_leaks=0:malloc_context_size=12:log_path=$reports/report" \
  UBSAN_OPTIONS="print_stacktrace=1:log_path=$reports/report" \
  vitest run "$@" || status=$?

if compgen -G "$reports/*" >/dev/null; then
  cat "$reports"/*
  exit 1
fi
exit "$status"
