#!/usr/bin/env bash
# Runs the C++ tests three times: optimised, where races are most likely to show, and under each set of sanitizers.
# Arguments go to GoogleTest.
set -euo pipefail

source scripts/cmake.sh

test_with() {
  local out="out/$1" config=$2 sanitize=$3
  shift 3
  cmake_build "$out" "$config" "$sanitize" native_tests
  # A missed wake-up is a hang.
  timeout --verbose 120 "$out/native_tests" --gtest_brief=1 "$@"
}

test_with release Release OFF "$@"
test_with address Debug address,undefined "$@"
test_with thread Debug thread "$@"
