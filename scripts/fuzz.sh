#!/usr/bin/env bash
# scripts/fuzz.sh [SECONDS]
# Runs each libFuzzer target under the sanitizers for that long, 5 seconds by default. Corpora grow from run to run in
# out/fuzz, and an input that fails is saved there.
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=${1:-5}
out=out/fuzz
clang=$(compgen -c clang++ | sort -V | tail -n 1) || { echo 'Fuzzing takes Clang and its runtime libraries.' >&2; exit 1; }

cmake -B "$out" --log-level=WARNING -DCMAKE_CXX_COMPILER="$clang" -DCMAKE_BUILD_TYPE=Debug \
  -DSANITIZE=fuzzer-no-link,address,undefined
cmake --build "$out" --parallel "$(getconf _NPROCESSORS_ONLN)" --target fuzz_frames fuzz_handshake

for name in frames handshake; do
  mkdir -p "$out/corpus/$name"
  "$out/fuzz_$name" -max_total_time="$seconds" -max_len=16384 -len_control=20 -timeout=10 -use_value_profile=1 \
    -verbosity=0 -print_funcs=0 -print_final_stats=1 -artifact_prefix="$out/" "$out/corpus/$name"
done
