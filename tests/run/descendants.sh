#!/bin/bash
# `tallymark run` gives one table and one profile for a program and all that it starts.
. "${top_srcdir:?}/tests/lib.sh"
export PATH=$top_builddir/tests/run:$PATH
sanitized && skip "the sanitizer's library cannot be preloaded into ordinary programs"
marked=$top_builddir/tests/run/marked

# measure COMMAND...: leaves the only profile in $profile.
measure() {
    rm -rf ./*.json
    tallymark run -e page-faults -- "$@" 2>table || true
    profile=$(echo ./*.json)
    [[ -f $profile && $(grep -c '^Profile:' table) == 1 ]] || fail "not one profile: $(<table)"
}
# The program's own, and some hundred for starting each process.
expect_faults() {
    expect_json "$profile" ".total.events[\"page-faults\"].value | . >= $1 and . <= $1 + 900 * $2"
}

measure family work
expect_faults 8000 1
[[ $profile == ./family.*.tallymark.json ]] || fail "the profile is named $profile"

measure sh -c 'family work; family work & family work; wait'
expect_faults 24000 4

if $CC -static -pthread -D_GNU_SOURCE -I"$top_srcdir" -o static "$top_srcdir/tests/run/family.c"; then
    measure ./static work
    expect_faults 8000 1
fi

measure "$marked" 'family work'
expect_faults 12000 3
expect_json "$profile" '.job.complete and .total.flops.value == 100 and
    (row("work") | .calls == 1 and (.events["page-faults"].value | near(3000; 0.02)))'

# Time adds up over processes that follow each other, but not over those that overlap.
measure sh -c "$marked; $marked; $marked"
expect_faults 12000 4
expect_json "$profile" '.job.ranks == 1 and .total.seconds.max >= row("work").seconds.max and
    (row("work") | .calls == 3 and .flops.value == 300 and .seconds.max >= 0.6)'
measure sh -c "$marked 'sleep 0.2' & $marked & $marked & $marked; wait"
expect_json "$profile" 'row("work").calls == 4 and row("work").seconds.max <= .total.seconds.max'

# A process that is killed leaves its regions in a checkpoint.
# shellcheck disable=SC2016
TALLYMARK_CHECKPOINT=0.05 tallymark run -o killed.json "$marked" '
    until tallymark report -f csv killed.json 2>/dev/null | grep -q ^work,; do sleep 0.05; done
    kill -KILL $PPID' || true
expect_json killed.json '(.job.complete | not) and row("work").calls == 1'

# Instrumented code is counted in each process, markers or none.
echo 'volatile double x; int main(void) { for (int i = 0; i < 1000; i++) x += 2; }' >adds.c
if tallymark instrument gcc -O1 -o adds adds.c; then
    tallymark run -e flops:instrumented -o adds.json sh -c './adds; ./adds'
    expect_json adds.json '.total.flops | .value == 2000 and .source == "instrumented"'
fi
