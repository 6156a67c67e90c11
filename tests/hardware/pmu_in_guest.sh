#!/bin/bash
# The test for real PMUs, on the arm64 guest's.
. "${top_srcdir:?}/tests/lib.sh"
. "$top_srcdir/tests/rigs/guest.sh"
guest_cc pmu_test "$top_srcdir/tests/hardware/pmu_test.c" "$guest_build/.libs/libcomponent.a" \
    -DROUNDS=600000 -lhwloc -lm
guest_run 1 <<<'as_user pmu_test' | tee output
expect_text output '^6 counters; user-space reads'
expect_text output '^instructions: 1\.00'
