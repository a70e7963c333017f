#!/usr/bin/env bash
# test_python.sh BIN_DIR [PYTEST ARGS]: runs the tests that are in Python, on the programs in BIN_DIR.
# Their environment is kept in WARPCALC_PYTHON_ENV, or else .deps/python.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/setup.sh
source "$root/scripts/setup.sh"
(($# > 0)) || die "usage: test_python.sh BIN_DIR [PYTEST ARGS]"
WARPCALC_BIN=$(cd "$1" && pwd)
export WARPCALC_BIN
shift

prefix=${WARPCALC_PYTHON_ENV:-$root/.deps/python}
python=$prefix/bin/python

make_venv() {
  if ! { has git && python3 -c 'import ensurepip' 2>/dev/null; } && has apt-get; then
    install_apt git python3-venv
  fi
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
    die "the tests need Python 3.11 or later, or else micromamba, mamba or conda"
  python3 -m venv "$prefix"
}

if [[ ! -x $python ]]; then
  [[ -z $(ls -A "$prefix" 2>/dev/null) ]] || die "$prefix is not a Python environment; remove it"
  if [[ -n $(find_conda) && ${WARPCALC_DEPS:-} != system ]]; then
    install_conda "$prefix" python=3.12 pip git
  else
    make_venv
  fi
fi
install_pip "$prefix" "$root/tests/python/requirements.txt"

# A run for each folder, so that each has its own fixtures and file names. 5 means that none matched.
export PATH=$prefix/bin:$PATH
status=5
for folder in "$root"/tests/{python,cli}; do
  [[ -d $folder ]] || continue
  code=0
  "$python" -m pytest "$folder" --quiet -p no:cacheprovider "$@" || code=$?
  if ((status == 5 || (code != 0 && code != 5))); then status=$code; fi
done
exit "$status"
