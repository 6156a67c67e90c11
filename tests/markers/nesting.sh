#!/bin/bash
. "${top_srcdir:?}/tests/markers/lib.sh"

scenario nesting nested
holds '[.regions[].path | join("/")] == ["outer", "outer/inner", "inner"] and .job.complete'
holds 'row("outer") | pages(900) and .calls == 3 and .flops.source == "declared"'
holds 'row("outer/inner") | pages(600) and .calls == 3 and .seconds.max >= 0.03'
holds 'row("inner") | pages(150) and .bytes.value == null and (.bytes.reason | length > 0)'
holds 'row("outer").seconds.max >= row("outer/inner").seconds.max and .total.flops.value == 1050'

scenario nesting recursion
holds '(.regions | length) == 2 and all(.regions[]; .calls == 1000 and .flops.value == 1000)'
holds 'row("even").seconds.max <= .total.seconds.max and (row("even") | faults >= 1000)'

scenario nesting overlap
holds '(row("A") | pages(600) and .calls == 2) and (row("A/B") | pages(1200) and .calls == 2)'
holds '.total.flops.value == 1400'
lines_with 1 '^! Overlapped.*A/B'

scenario nesting misuse
holds '(row("step") | pages(300) and .calls == 3) and (row("after") | pages(600) and .calls == 3)'
holds 'row("stray") | .calls == 0 and .flops.value == null'
lines_with 1 '[Ll]eft open.*leak|leak.*left open'
lines_with 1 'no begin.*stray|stray.*no begin'

scenario nesting bad_arguments
holds '(.regions | length) == 1 and row("good").flops.value == 10'
expect_text table 'some markers were ignored'
expect_text table 'NOT saved.*/no/such/folder'

for events in none page-faults; do
    TALLYMARK_EVENTS=$events scenario nesting any_order
    holds "$(jq -sc . output) as \$model | .regions as \$rows | all(\$model[]; . as \$name |
        ([\$rows[] | select(.path[-1] == \$name.name) | .flops.value] | add) == \$name.flops)"
done
