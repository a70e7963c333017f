#!/usr/bin/env bash
# test_deploy.sh BIN_DIR [PYTEST ARGS]: tests deploy/ and the status page, on the programs in BIN_DIR.
# It needs apt, and micromamba, mamba or conda. Its own tools are kept in .deps/deploy.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/setup.sh
source "$root/scripts/setup.sh"
(($# > 0)) || die "usage: test_deploy.sh BIN_DIR [PYTEST ARGS]"
WARPCALC_BIN=$(cd "$1" && pwd)
export WARPCALC_BIN
shift

prefix=$root/.deps/deploy
requirements=$root/tests/deploy/requirements.txt
export PATH=$prefix/bin:$prefix/usr/bin:$PATH:/usr/sbin
has apt-get || die "these tests use Debian's Prometheus, HAProxy and Chromium, and so need apt"

install_conda "$prefix" python=3.12 pip kustomize=5 docker-compose=5 \
  kubernetes-server=1.34 kubernetes-client=1.34 etcd=3

if ! cmp -s "$requirements" "$prefix/requirements.txt"; then
  say "Installing with pip: tests/deploy/requirements.txt"
  python -m pip install --root-user-action ignore --quiet --only-binary :all: --requirement "$requirements" >&2
  cp "$requirements" "$prefix/requirements.txt"
fi

if ! { has haproxy && has chromium && has chromedriver && has systemd-analyze && has promtool; }; then
  packages=(haproxy chromium chromium-driver systemd)
  say "Installing with apt: ${packages[*]} prometheus"
  as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update >&2
  "${as_root[@]}" apt-get install --yes --no-install-recommends --no-upgrade "${packages[@]}" >&2
  # Only unpacked, since installing it would start a server on every interface.
  packages=(prometheus)
  [[ $(apt-cache depends prometheus) != *promtool* ]] || packages+=(promtool)
  downloads=$(mktemp -d)
  (cd "$downloads" && apt-get download "${packages[@]}" >&2)
  for package in "$downloads"/*.deb; do dpkg-deb --extract "$package" "$prefix"; done
  rm -r "$downloads"
fi

exec python -m pytest "$root/tests/deploy" --quiet -p no:cacheprovider "$@"
