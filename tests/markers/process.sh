#!/bin/bash
. "${top_srcdir:?}/tests/markers/lib.sh"

scenario process unmarked
[[ ! -s table && ! -e profile.json ]] || fail "a program with no markers got a table"

MARK_EDGES=1 scenario process edges
holds '[.regions[].path[0]] == ["constructor", "atexit", "destructor"]'

expect_status 43 "$programs/process" early_exit 2>table
holds '.job.complete == false and (row("doomed") | pages(100))'

scenario process forking
holds '(.regions | length) == 1 and (row("parent") | .calls == 1 and .flops.value == 200 and faults < 5000)'
lines_with 1 '^Profile: '

for events in none task-clock,page-faults; do
    TALLYMARK_EVENTS=$events scenario process signals
    read -r pairs counted <output
    holds "row(\"loop\").calls == $pairs and ([.regions[].calls] | add) == $pairs + $counted"
    expect_no_text table 'left open|no begin'
done

TALLYMARK_OUTPUT=profile.json scenario process floating_point
holds 'row("trapping").calls == 1 and .job.complete'
expect_json middle.json 'row("trapping").calls == 1 and .job.complete == false'
