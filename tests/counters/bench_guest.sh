#!/bin/bash
# The instructions in one reading of two hardware events, counted exactly in the arm64 guest.
. "${top_srcdir:?}/tests/lib.sh"
. "$top_srcdir/tests/rigs/guest.sh"
guest_cc read_cost "$top_srcdir/tests/counters/read_cost.c" "$guest_build/.libs/libcomponent.a" \
    -lhwloc -lm
count=$(guest_run 1 <<<read_cost)
echo "One reading of two hardware events on arm64: $count instructions  target: 80"
