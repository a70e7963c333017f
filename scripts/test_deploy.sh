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
export PATH=$prefix/bin:$prefix/usr/bin:$PATH:/usr/sbin
has apt-get || die "these tests use Debian's Prometheus, HAProxy and Chromium, and so need apt"

install_conda "$prefix" python=3.12 pip kustomize=5 docker-compose=5 \
  kubernetes-server=1.34 kubernetes-client=1.34 etcd=3
install_pip "$prefix" "$root/tests/deploy/requirements.txt"

if ! { has haproxy && has chromium && has chromedriver && has systemd-analyze && has promtool; }; then
  install_apt haproxy chromium chromium-driver systemd
  # Only unpacked, since installing it would start a server on every interface.
  packages=(prometheus)
  [[ $(apt-cache depends prometheus) != *promtool* ]] || packages+=(promtool)
  downloads=$(mktemp -d)
  (cd "$downloads" && apt-get download "${packages[@]}" >&2)
  for package in "$downloads"/*.deb; do dpkg-deb --extract "$package" "$prefix"; done
  rm -r "$downloads"
fi

exec python -m pytest "$root/tests/deploy" --quiet -p no:cacheprovider "$@"
