#!/bin/bash
# What reading two hardware events costs on a real PMU driver, in instructions.
. "${top_srcdir:?}/tests/lib.sh"
. "$top_srcdir/tests/rigs/guest.sh"
. "$top_srcdir/tests/rigs/guest_with_papi.sh"
guest_cc_papi papi_cost "$top_srcdir/tests/rigs/guest_cost.c" -DWITH_PAPI
guest_cc marker_cost "$top_srcdir/tests/rigs/guest_cost.c" -ltallymark

echo "Instructions in the arm64 guest, counting instructions and cycles"
guest_run 1 <<'EOF'
TALLYMARK_EVENTS=instructions,cycles marker_cost 2>errors || { cat errors; false; }
papi_cost
EOF
