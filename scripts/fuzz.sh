#!/usr/bin/env bash
# scripts/fuzz.sh [SECONDS [NAME…]]
# Runs each fuzzer for that long, 2 seconds by default, one on each core. An input that fails is saved in out/fuzz.
# Those named native-… are libFuzzer targets under the sanitizers, and their corpora grow from run to run.
# The others are in test/fuzz/targets. FUZZ_SEED, 1 by default, decides their inputs.
set -euo pipefail
cd "$(dirname "$0")/.."

export seconds=${1:-2} out=out/fuzz
cores=$(getconf _NPROCESSORS_ONLN)
known=(native-frames native-handshake)
for path in test/fuzz/targets/*.ts; do known+=("$(basename "$path" .ts)"); done
names=("${@:2}")
((${#names[@]})) || names=("${known[@]}")

refuse() { echo "$1" >&2; exit 1; }
[[ $seconds =~ ^[1-9][0-9]*$ ]] || refuse "SECONDS must be a whole number from 1, but is $seconds."
for name in "${names[@]}"; do
  [[ " ${known[*]} " == *" $name "* ]] || refuse "There is no fuzzer $name. Use any of: ${known[*]}"
done

node scripts/build.js addon
if [[ " ${names[*]}" == *" native-"* ]]; then
  clang=$(compgen -c clang++ | sort -V | tail -n 1) || refuse 'Fuzzing C++ takes Clang and its runtime libraries.'
  cmake -B "$out" --log-level=WARNING -DCMAKE_CXX_COMPILER="$clang" -DCMAKE_BUILD_TYPE=Debug \
    -DSANITIZE=fuzzer-no-link,address,undefined
  cmake --build "$out" --parallel "$cores" --target fuzz_frames fuzz_handshake
fi

fuzz() {
  [[ $1 == native-* ]] || exec node test/fuzz/run.mjs "$1" "$seconds"
  local corpus=$out/corpus/${1#native-} log=$out/$1.log
  mkdir -p "$corpus"
  "$out/fuzz_${1#native-}" -max_total_time="$seconds" -max_len=16384 -len_control=20 -timeout=10 -use_value_profile=1 \
    -verbosity=0 -print_funcs=0 -print_final_stats=1 -artifact_prefix="$out/" "$corpus" 2>"$log" ||
    { echo "$1 failed:"; cat "$log"; exit 1; } >&2
  echo "$1: $(sed -n 's/^stat::number_of_executed_units: *//p' "$log") inputs"
}
export -f fuzz
printf '%s\n' "${names[@]}" | xargs -n 1 -P "$cores" bash -c 'fuzz "$0"'
