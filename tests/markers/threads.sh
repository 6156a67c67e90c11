#!/bin/bash
. "${top_srcdir:?}/tests/markers/lib.sh"

TALLYMARK_EVENTS=page-faults,task-clock,cpu-migrations scenario threads migrating
holds 'row("all") | .calls == 160 and .flops.value == 2720'
# shellcheck disable=SC2016
holds '. as $p | all(range(16); . as $t | $p | row("all/\($t)") | .calls == 10 and pages(20 * ($t + 1)))'
expect_no_text table 'ignored|missing|left open|no begin'

scenario threads pool
holds '(row("outer/pool/inner") | pages(3000) and .calls == 1) and (row("outer/pool") | pages(5000))'
holds '(row("outer") | pages(5000)) and .total.flops.value == 7000 and (.total | faults >= 7000)'

scenario threads watched
holds 'row("spin") | .calls == 60000 and .flops.value == 60000'

scenario threads destructors
holds 'row("abandoned").calls == 3 and row("abandoned/brief").calls == 3'
