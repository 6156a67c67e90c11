#!/bin/bash
# The PAPI component on a real PMU driver: loops of known length in the arm64 guest.
. "${top_srcdir:?}/tests/lib.sh"
. "$top_srcdir/tests/rigs/guest.sh"
. "$top_srcdir/tests/rigs/guest_with_papi.sh"
guest_cc_papi guest_papi "$top_srcdir/tests/rigs/guest_papi.c"

# `exact` prints the read(2) calls of a thousand measurements.
guest_run 1 <<'EOF'
set -x
test "$(guest_papi exact)" = 0
guest_papi wrap
as_user guest_papi multiplex
as_user guest_papi overflow
for level in -1 0 1 2; do
    sysctl -q -w kernel.perf_event_paranoid=$level
    test "$(as_user guest_papi exact)" = 0
done
for level in 3 4; do
    sysctl -q -w kernel.perf_event_paranoid=$level
    as_user guest_papi refused
done
sysctl -q -w kernel.perf_user_access=0
test "$(guest_papi exact)" -ge 2000
EOF
guest_run 2 <<<'as_user guest_papi migrate'
