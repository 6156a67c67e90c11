#!/bin/bash
# tallymark top while CPUs leave and return, on the arm64 guest's real PMU driver.
. "${top_srcdir:?}/tests/lib.sh"
. "$top_srcdir/tests/rigs/guest.sh"

guest_run 3 <<'EOF'
switch() { echo "$2" >"/sys/devices/system/cpu/cpu$1/online"; }
samples() { wc -l <top.json; }
wait_samples() { goal=$(($(samples) + $1)); while [ "$(samples)" -lt $goal ]; do sleep 0.15; done; }
switch 2 0
: >top.json
tallymark top --interval 0.5 --format json >top.json 2>top.err &
wait_samples 2
switch 1 0
wait_samples 2
switch 1 1
switch 2 1
wait_samples 3
# Off and on again within one interval.
switch 1 0
switch 1 1
wait_samples 3
kill $!
wait $!
EOF

jq -s . top.json >samples.json
# One letter for each sample: m for measured, o for offline, - for not yet seen.
# shellcheck disable=SC2016
history='def history($cpu): map([.sockets[].cores[] | select(.cpus == $cpu)][0] |
    if . == null then "-" elif .busy_percent.value != null then "m"
    elif .busy_percent.reason | test("offline") then "o" else "?" end) | add;'
expect_json samples.json "$history"'(history("0") | test("^m+$")) and
    (history("1") | test("^m+o+m+om+$")) and (history("2") | test("^-+om+$"))'
expect_json samples.json 'any(.[].sockets[].cores[]; .ipc.value > 0)'
expect_text top.err offline
