#!/bin/bash
# shellcheck source=tests/report/lib.sh
. "${top_srcdir:?}/tests/report/lib.sh"
sample solver before.json
sample solver slower.json 20

tallymark diff before.json slower.json >table
expect_text table 'stencil +4.000 +4.800 +\+20.0% +40.00 +33.33 +-16.7%'
expect_status 1 tallymark diff before.json slower.json --fail-above 19.9 >table
expect_text table 'step/stencil \+20.0%'
tallymark diff before.json slower.json --fail-above 20% >/dev/null
tallymark diff slower.json before.json --fail-above 0 >/dev/null

# edit FILTER: after.json is before.json with the jq filter applied.
edit() { jq "def at(\$name): .regions[] | select(.path[-1] == \$name); $1" before.json >after.json; }

edit 'at("tiny").seconds.max *= 10'
tallymark diff before.json after.json --fail-above 5 >/dev/null
expect_status 1 tallymark diff before.json after.json --fail-above 5 --min-share 0.1 >/dev/null
edit 'at("tiny").seconds.max = 2'
expect_status 1 tallymark diff before.json after.json --fail-above 5 >/dev/null

edit 'at("dense").path[1] = "sparse" | at("stencil").flops |= {value: (.value * 2), source: "declared"}'
tallymark diff before.json after.json >table
expect_text table 'sparse +2.000 +new'
expect_text table 'dense +2.000 +vanished'
expect_text table 'stencil .* 40.00 +80.00 +unlike'
expect_text table 'hardware before, declared after'
tallymark diff before.json after.json --format json >diff.json
expect_json diff.json 'row("step/sparse").status == "new" and row("step/dense").seconds.after == null
    and (row("step/stencil") | .flops.change == null and .flops.source_after == "declared" and .bytes.change == 0)'

edit 'at("stencil").seconds.max -= 0.0001'
tallymark diff before.json after.json >table
expect_text table 'stencil +4.000 +4.000 +0.0% +40.00 +40.00 +0.0%'

edit 'at("stencil").flops |= (.value *= 2 | .marks = ["lower-bound"])'
tallymark diff before.json after.json >table
expect_text table 'stencil .* 40.00 +>80.00 +>\+100.0%'
tallymark diff after.json before.json -f json >diff.json
expect_json diff.json 'row("step/stencil").flops | .change == -0.5 and .change_marks == ["upper-bound"]'
mv after.json bound.json
edit 'at("stencil").flops.marks = ["lower-bound"]'
tallymark diff bound.json after.json >table
expect_text table 'stencil .* >80.00 +>40.00 +unknown'
tallymark diff bound.json after.json -f json >diff.json
expect_json diff.json 'row("step/stencil").flops | .change == null and (.note | test("bounds"))'

edit '.job.complete = false | .job.missing_ranks = [3]'
expect_status 2 tallymark diff before.json after.json --fail-above 5 >table 2>error
expect_text table 'missing rank 3'
expect_text error 'after.json is incomplete'
refuses 'takes a number' diff before.json after.json --fail-above 5,5
refuses 'give two profiles' diff before.json
