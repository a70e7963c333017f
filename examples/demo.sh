#!/usr/bin/env bash
# demo.sh BIN: starts a private server from the folder BIN, runs each workload, and stops it.
set -euo pipefail

bin=$1
examples=$(dirname "${BASH_SOURCE[0]}")
log=$(mktemp)
"$bin/warpcalcd" --listen 127.0.0.1:0 --http-listen 127.0.0.1:0 2>"$log" &
server=$!
trap 'kill "$server" 2>/dev/null && wait "$server"; rm -f "$log"' EXIT

until grep -q 'ready:' "$log"; do
  kill -0 "$server" 2>/dev/null || { cat "$log" >&2 && exit 1; }
  sleep 0.05
done
cat "$log"
client=("$bin/warpcalc" --server "$(grep -o 'grpc=[^ ]*' "$log" | cut -d= -f2)")
http=$(grep -o 'http=[^ ]*' "$log" | cut -d= -f2)

show() {
  printf '\n$ warpcalc %s\n' "$*"
  "${client[@]}" "$@" 2>&1
}

show info
show price "$(realpath --relative-base . "$examples/book.csv")" --greeks
show risk "$(realpath --relative-base . "$examples/positions.csv")" --by desk \
  --spot-shocks -10%,0,10% --vol-shocks 0,5%
show simulate "$(realpath --relative-base . "$examples/exotics.csv")" --target-error 0.01
show pi --samples 1e9 --seed 1
printf '%s\n' 3 1 4 1 5 | show scan - --dtype i64
printf '\n$ examples/line_of_sight.sh warpcalc\n'
"$examples/line_of_sight.sh" "${client[@]}" 2>&1
show bigint mul 170141183460469231731687303715884105727 -618970019642690137449562111
show bigint modexp 2 65537 0x7fffffffffffffffffffffffffffffff

printf '\nSome of http://%s/metrics\n' "$http"
exec 3<>"/dev/tcp/${http%:*}/${http#*:}"
printf 'GET /metrics HTTP/1.0\r\n\r\n' >&3
grep -E '^warpcalc_(requests_total|kernel_duration_seconds_sum|device_memory_bytes)' <&3 |
  grep -v ' 0$'
