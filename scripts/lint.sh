#!/usr/bin/env bash
# lint.sh BUILD [--fix | FILE...]: runs every linter. Files narrow clang-tidy, which is the slow one.
set -euo pipefail

build=$1
shift
cd "$(dirname "${BASH_SOURCE[0]}")/.."
folders=(bench client deploy examples gpu scripts server tests transport)
mapfile -t native < <(find "${folders[@]}" -name '*.cc' -o -name '*.h' -o -name '*.cu' -o -name '*.cuh')
mapfile -t shell < <(find "${folders[@]}" -name '*.sh')
mapfile -t python < <(find "${folders[@]}" -name '*.py')
mapfile -t typed < <(find "${folders[@]}" -name '*.py' -not -path '*tests/*')

if [[ ${1:-} == --fix ]]; then
  clang-format -i "${native[@]}"
  buf format --write proto
  buf build proto --as-file-descriptor-set --exclude-source-info --exclude-imports \
    --output client/python/warpcalc/schema.binpb
  ((${#python[@]} == 0)) || ruff format "${python[@]}"
  exit
fi

run() {
  echo "==> $1" >&2
  "$@"
}

run clang-format --dry-run --Werror "${native[@]}"
run buf lint proto
run buf breaking proto --against proto/baseline.binpb
run buf format --diff --exit-code proto
run python scripts/check_includes.py "${native[@]}"
run shellcheck --external-sources run .ci/run "${shell[@]}"
if ((${#python[@]} > 0)); then
  run ruff check "${python[@]}"
  run ruff format --check "${python[@]}"
fi
((${#typed[@]} == 0)) || run mypy --strict --ignore-missing-imports "${typed[@]}"

# nvcc's warnings are errors in the build, which covers the .cu files. Their shared maths is
# checked here, through the CPU loops and tests that include it.
echo "==> clang-tidy" >&2
python scripts/precompile_for_tidy.py "$build"
optional=bench/quantlib.cc # has no compile command unless QuantLib is installed
(($# > 0)) || set -- "${native[@]}"
printf '%s\n' "$@" | grep '\.cc$' | grep -v "$optional" |
  xargs --max-procs "$(nproc)" --max-args 1 clang-tidy -p "$build" --quiet
