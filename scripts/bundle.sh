#!/usr/bin/env bash
# bundle.sh BUILD DIST [--tests]: packs the programs and their libraries into DIST/warpcalc.tar.gz.
set -euo pipefail

build=$1
dist=$2
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
programs=("$build"/bin/warpcalcd "$build"/bin/warpcalc)
if [[ ${3:-} == --tests ]]; then
  programs+=("$build"/bin/{warpcalc-bench,warpcalc-echo,warpcalc-reference,warpcalcd-faulty,verify-rsa} "$build"/bin/warpcalc-{engine,workload,server}-tests)
fi

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
top=$stage/warpcalc
mkdir -p "$top/bin" "$top/lib" "$dist"
cp "${programs[@]}" "$top/bin"
cp -r "$root/LICENSE" "$root/README.md" "$root/docs" "$root/examples" "$root/proto" "$top"

# Everything but the C library, which belongs to the host.
ldd "${programs[@]}" | awk '$2 == "=>" { print $3 }' | xargs realpath --no-symlinks | sort -u |
  grep -Ev '/(ld-linux[^/]*|lib(c|m|mvec|dl|rt|pthread|anl|resolv)\.so[^/]*)$' |
  xargs cp --dereference --target-directory "$top/lib"
strip=$(sed -n 's/^CMAKE_STRIP:FILEPATH=//p' "$build/CMakeCache.txt")
"$strip" --strip-unneeded "$top"/bin/* "$top"/lib/*
for file in "$top"/bin/* "$top"/lib/*; do
  # shellcheck disable=SC2016  # $ORIGIN is for the loader
  patchelf --set-rpath '$ORIGIN/../lib' "$file"
done

tar --create --gzip --file "$dist/warpcalc.tar.gz" --directory "$stage" warpcalc
echo "$dist/warpcalc.tar.gz"
