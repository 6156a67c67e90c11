#!/bin/bash
# Past a limit the job runs on, with one notice.
. "${top_srcdir:?}/tests/markers/lib.sh"

TALLYMARK_OUTPUT=/dev/null TALLYMARK_EVENTS=none scenario names a_million
lines_with 1 'some regions are missing'
(($(wc -l <table) < 300)) || fail "the table floods the log"

scenario names too_deep
holds '(.regions | length) == 1024 and all(.regions[]; .calls == 1)'
lines_with 1 'some regions are missing'

# Wherever memory runs out, the program ends as it would have.
$CC -D_GNU_SOURCE -shared -fPIC -o failing.so "$top_srcdir/tests/markers/failing_malloc.c"
tables=0
for from in $(seq 0 17 1400) 1000000; do
    for failures in 1 1000000; do
        FAIL_FROM=$from FAILURES=$failures scenario "$(command -v env)" LD_PRELOAD="$PWD/failing.so" \
            "$programs/process" without_memory >/dev/null
        expect_text output '^finished$'
        [[ ! -e profile.json ]] || { tallymark report profile.json >/dev/null && tables=$((tables + 1)); }
    done
done
((tables > 0)) || fail "no run saved a profile"
