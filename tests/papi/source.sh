#!/bin/bash
# PAPI's events in TALLYMARK_EVENTS.
# shellcheck disable=SC2016
. "${top_srcdir:?}/tests/lib.sh"
. "$top_srcdir/tests/papi/lib.sh"
grep -q 'define TMK_LIBPAPI ' "$top_builddir/config.h" || skip "built without PAPI"
build_papi_program both -I"$top_srcdir/markers" -L"$top_builddir/.libs" -ltallymark -lsde -pthread ||
    skip "libsde is not installed"
export TALLYMARK_OUTPUT=profile.json

TALLYMARK_EVENTS=sde:::solver::steps,sde:::solver::level,sde:::solver::typo,nowhere:::X \
    expect_counts '$1 == 11' ./both sde:::solver::others
expect_json profile.json '[.regions[].events["sde:::solver::steps"].value] == [7, 7, 7, 28]'
expect_json profile.json 'row("during").events | (.["sde:::solver::level"].reason | test("level")) and
    (.["sde:::solver::typo"].reason | test("registered")) and
    (.["nowhere:::X"].reason | test("no component nowhere"))'

TALLYMARK_LIBPAPI=/no/such/libpapi.so TALLYMARK_EVENTS=PAPI_L2_DCM ./both sde:::solver::others
expect_json profile.json 'row("during").events.PAPI_L2_DCM.reason | test("TALLYMARK_LIBPAPI")'

LD_DEBUG=files TALLYMARK_EVENTS=page-faults ./both sde:::solver::others 2>loaded
expect_text loaded 'file=libtallymark'
expect_no_text loaded 'libpapi.*dynamically loaded'

# Both count through PAPI's perf_event component, which allows each thread one running event set.
# Only PAPI knows the qualifier `pinned`; without it, tallymark counts the event itself.
. "$top_srcdir/tests/rigs/node.sh"
own=perf_event:::perf::PAGE-FAULTS
TALLYMARK_EVENTS=$own:pinned=0,$own \
    expect_counts '$1 >= 1000 && $1 < 1050' simnode skx ./both perf::PAGE-FAULTS
expect_json profile.json '[.regions[] | .events[].value / .calls | near(1000; 0.05)] | length == 8 and all'
expect_json profile.json "[.columns[:2][].definitions[0]] == [\"$own:pinned=0\", \"perf::PAGE-FAULTS\"]"

# A preset, by PAPI's definition where it knows the CPU, and from tallymark's own tables where it does not.
$CC -D_GNU_SOURCE -I"$top_srcdir" -I"$top_srcdir/markers" -o preset "$top_srcdir/tests/papi/preset.c" \
    -L"$top_builddir/.libs" -ltallymark -ldl
for model in skx gnr; do
    flops=$(TALLYMARK_EVENTS=PAPI_DP_OPS simnode "$model" ./preset)
    expect_json profile.json "row(\"work\").events.PAPI_DP_OPS.value == $flops"
    [[ $model != skx ]] || expect_json profile.json '.columns[0].definitions[0] | test("8 . .*FP_ARITH")'
done
