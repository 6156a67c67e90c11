#!/bin/bash
# What one begin/end pair costs, beside the floor and the other tools.
. "${top_srcdir:?}/tests/lib.sh"

heading() {
    printf '\n%s\n%-27s %7s %7s %7s %7s %7s %7s %7s %7s %7s %7s %6s %6s\n' "$1" '' C Fortran C C Fortran \
        "$2" "$3" "$4" lead lead spread floor
    printf '%-27s %7s %7s %7s %7s %7s %7s %7s %7s %7s %7s %6s %6s\n' 'regions, bytes, order, depth' \
        literal literal handle name name "${2:+handle}" "${3:+name}" "${4:+name}" handle name '' ns
}

line() {
    printf '%6s %4s %-10s %4s' "${@:1:4}"
    "$program" "$@"
}
program=$top_builddir/tests/bench/pair

echo "One begin/end pair in floors (two bare reads of the cycle counter): medians of 41 interleaved"
echo "rounds. The lead is the best peer's cost over ours; '-' did not run. Spread: our widest IQR."

export TALLYMARK_EVENTS=none
heading "Time only. Targets: 1.2 at one region, 1.75 by name at 1,000, a lead of 2 from 100 up." GPTL GPTL Caliper
line 1 12 ordered 1 time
for regions in 100 1000 100000; do
    line "$regions" 12 ordered 1 time
    line "$regions" 12 shuffled 1 time
done
line 1000 12 ordered 50 time
line 1000 40 ordered 1 time
line 1 200 ordered 1 time
line 1000 200 shuffled 1 time

export TALLYMARK_EVENTS=task-clock,page-faults
heading "task-clock and page-faults, against PAPI's high-level API. Target: a lead of 20." '' PAPI ''
line 1 12 ordered 1 papi-high
line 1000 12 shuffled 1 papi-high
heading "The same against two bare calls of PAPI_read. Target: a lead of 2." '' PAPI ''
line 1 12 ordered 1 papi-low

if [[ ${PEER_PAPI-} ]]; then
    export TALLYMARK_LIBPAPI=$PEER_PAPI/lib/libpapi.so
    clock=perf_event:::perf::TASK-CLOCK faults=perf_event:::perf::PAGE-FAULTS
    heading "The same two events by PAPI's names, against two bare calls of PAPI_read." '' PAPI ''
    TALLYMARK_EVENTS=$clock,$faults line 1 12 ordered 1 papi-low
    heading "The same with a qualifier that only PAPI knows, so that PAPI reads them." '' '' ''
    TALLYMARK_EVENTS=$clock:pinned=0,$faults:pinned=0 line 1 12 ordered 1 alone
fi

unset TALLYMARK_EVENTS
heading "The default events, as this machine has them." '' '' ''
line 1 12 ordered 1 alone
line 1000 12 shuffled 1 alone

if tallymark instrument --help >/dev/null 2>&1; then
    read -ra cc <<<"$CC"
    tallymark instrument "${cc[@]}" -O2 -D_GNU_SOURCE -I"$top_srcdir" -I"$top_srcdir/markers" \
        -c "$top_srcdir/tests/bench/pair.c"
    tallymark instrument "$FC" -O2 -I"$top_builddir/fortran" -c "$top_srcdir/tests/bench/pair_loops.f90"
    # An empty config.h leaves the peers out.
    : >config.h
    "${cc[@]}" -O2 -D_GNU_SOURCE -I. -I"$top_srcdir" pair.o pair_loops.o "$top_srcdir/tests/bench/peers.c" \
        -L"$top_builddir/.libs" -ltallymark -ldl -o instrumented
    heading "The default events in an instrumented program." '' '' ''
    program=./instrumented line 1 12 ordered 1 alone
    program=./instrumented line 1000 12 shuffled 1 alone
fi

export TALLYMARK_ENABLE=0
heading "TALLYMARK_ENABLE=0. Target: 0.15." '' '' ''
line 1 12 ordered 1 alone
