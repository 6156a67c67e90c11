#!/bin/bash
# Programs built against the real LIKWID and the real PAPI, under `tallymark run` with no rebuild.
. "${top_srcdir:?}/tests/lib.sh"
. "$top_srcdir/tests/adapters/build.sh"

"${c[@]}" -DLIKWID_PERFMON -o likwid-c "$here/likwid.c" -llikwid || skip "LIKWID is not installed"
"${c[@]}" -o papi-c "$top_srcdir/tests/papi/high_level.c" -lpapi || skip "PAPI is not installed"

tallymark run -e page-faults -o likwid.json ./likwid-c >output
expect_likwid_regions likwid.json
PAPI_EVENTS='perf::PAGE-FAULTS, task-clock=delta' tallymark run -o papi.json ./papi-c >>output
expect_json papi.json 'row("outer/inner") | .calls == 3 and .events["task-clock"].value > 0 and
    (.events["perf::PAGE-FAULTS"].value | near(3000; 0.02))'
[[ ! -s output && ! -e papi_hl_output ]] || fail "LIKWID or PAPI ran as well"

[[ -n $FC ]] || exit 0
"${fortran[@]}" -I/usr/include -o likwid-fortran "$here/likwid.f90" -llikwid
tallymark run -e page-faults -o likwid.json ./likwid-fortran
expect_likwid_regions likwid.json
"${fortran[@]}" -o papi-fortran "$here/papi_hl.f90" -lpapi
tallymark run -o papi.json ./papi-fortran
expect_json papi.json 'row("inner").calls == 3'
