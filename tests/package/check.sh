#!/usr/bin/env bash
# check.sh BUILD [CMAKE ARGS]: installs the build, moves the installation, and has a project outside
# the checkout call the installed server.
set -euo pipefail

build=$1
shift
work=$(mktemp -d)
trap 'kill ${server:-} 2>/dev/null; rm -rf "$work"' EXIT

cmake --install "$build" --prefix "$work/first" >/dev/null
mv "$work/first" "$work/moved"
if ldd "$work"/moved/bin/* | grep '=>' | grep -vE "=> ($work/moved|(/usr)?/lib)"; then
  echo "those libraries come from outside the installation"
  exit 1
fi

cp -r "$(dirname "${BASH_SOURCE[0]}")/consumer" "$work"
cmake -S "$work/consumer" -B "$work/build" -G Ninja "-Dwarpcalc_ROOT=$work/moved" "$@"
cmake --build "$work/build" --parallel "$(nproc)"
if grep CUDA_COMPILER "$work/build/CMakeCache.txt"; then exit 1; fi

"$work/moved/bin/warpcalcd" --device cpu --listen 127.0.0.1:0 --http-listen 127.0.0.1:0 2>"$work/log" &
server=$!
until address=$(grep -Po 'grpc=\K\S+' "$work/log"); do
  kill -0 "$server"
  sleep 0.1
done
[[ $("$work/build/consumer" "$address") == 6 ]]
[[ $("$work/moved/bin/warpcalc" --local --device cpu bigint mul 6 7) == 42 ]]
