#!/usr/bin/env bash
# fuzz.sh BUILD [SECONDS [TARGET...]]: fuzzes each target for so long. The corpus grows in
# BUILD/corpus, and an input that fails is left in BUILD.
set -euo pipefail

build=$1
seconds=${2:-60}
targets=$("$build/bin/warpcalc-fuzz" "$build/corpus")
(($# < 3)) || targets=${*:3}

for target in $targets; do
  log=$build/$target.log
  if ! WARPCALC_FUZZ_TARGET=$target "$build/bin/warpcalc-fuzz" "$build/corpus/$target" \
    -max_total_time="$seconds" -timeout=300 -artifact_prefix="$build/$target-" >"$log" 2>&1; then
    tail -n 60 "$log"
    exit 1
  fi
  echo "$target: $(grep DONE "$log")"
done
