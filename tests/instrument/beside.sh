#!/bin/bash
# Instrumented counts beside hardware counters, and through the PAPI component.
. "${top_srcdir:?}/tests/instrument/lib.sh"
. "$top_srcdir/tests/papi/lib.sh"
. "$top_srcdir/tests/rigs/node.sh"
build=(tallymark instrument gcc -O2 -D_GNU_SOURCE "-I$top_srcdir" "$here/subjects/beside.c")

"${build[@]}" "${markers[@]}" -o marked
flops=$(TALLYMARK_OUTPUT=profile.json simnode icx ./marked)
expect_json profile.json "row(\"work\").flops | .source == \"hardware\" and .value == $flops and
    .sources.instrumented.value == 2000"

papi=$(papi_for_tests)
"${build[@]}" -DPAPI "-I$papi" "-L$papi" -lpapi -o counting
PAPI_TALLYMARK_ROOT=$top_builddir/.libs LD_LIBRARY_PATH=$papi simnode icx no-pmu=1 ./counting >counted
expect_text counted '^2000$'
