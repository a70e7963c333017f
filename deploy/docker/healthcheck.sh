#!/usr/bin/env bash
# Succeeds if the server in this container is ready. The image has no HTTP client, so bash asks.
set -euo pipefail

address=${WARPCALC_HTTP_LISTEN:-127.0.0.1:9464}
exec 3<>"/dev/tcp/127.0.0.1/${address##*:}"
printf 'GET /readyz HTTP/1.0\r\n\r\n' >&3
read -r _ status _ <&3
[[ $status == 200 ]]
