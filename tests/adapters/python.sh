#!/bin/bash
# The Python module.
. "${top_srcdir:?}/tests/lib.sh"
. "$top_srcdir/tests/adapters/build.sh"
use_python_module

export TALLYMARK_EVENTS=page-faults
TALLYMARK_OUTPUT=direct.json python3 "$here/regions.py"
tallymark run -o run.json python3 "$here/regions.py"
expect_json early.json 'row("raised").calls == 1'
for way in direct run; do
    expect_json $way.json 'row("méthode/touch") | .calls == 4 and .flops.value == 2000 and
        (.events["page-faults"].value | near(4000; 0.05))'
    expect_json $way.json 'row("recursive").calls == 6'
done
TALLYMARK_ENABLE=0 python3 -c '
import tallymark
with tallymark.region("off"):
    tallymark.add_work(1)' 2>silence
[[ ! -s silence ]] || fail "with measuring off: $(<silence)"
