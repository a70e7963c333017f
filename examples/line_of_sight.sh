#!/usr/bin/env bash
# line_of_sight.sh WARPCALC [FLAGS]: which points of a ridge can be seen from 2 m above its foot?
# A point is visible if its elevation angle beats the highest one nearer: an exclusive max-scan.
set -euo pipefail

angles=$(awk 'BEGIN {
  for (x = 1; x <= 5000; x++) printf "%.17g\n", atan2(x * x * 2e-5 * (1 + sin(x / 150)) - 2, x)
}')
horizon=$("$@" scan - --op max --exclusive <<<"$angles")
paste <(echo "$angles") <(echo "$horizon") | awk '
  { visible = NR == 1 || $1 + 0 > $2 + 0 }
  visible && !from { from = NR }
  !visible && from { print "visible from " from " m to " NR - 1 " m"; from = 0 }
  END { if (from) print "visible from " from " m to " NR " m" }'
