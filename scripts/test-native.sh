#!/usr/bin/env bash
# Runs the C++ tests three times: optimised, where races are most likely to show, and under each set of sanitizers.
# Arguments go to GoogleTest.
set -euo pipefail

export CMAKE_BUILD_PARALLEL_LEVEL="${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}"

# npm_config_nodedir keeps cmake-js from downloading Node's headers.
npm_config_nodedir="${npm_config_nodedir:-$(node -p "path.resolve(process.execPath, '../..')")}"
export npm_config_nodedir

test_with() {
  local out="out/$1" config=$2 sanitize=$3
  shift 3
  cmake-js build --log-level error --out "$out" --config "$config" --CDSANITIZE="$sanitize" --target native_tests
  # A missed wake-up is a hang.
  timeout --verbose 120 "$out/native_tests" --gtest_brief=1 "$@"
}

test_with release Release OFF "$@"
test_with address Debug address,undefined "$@"
test_with thread Debug thread "$@"
