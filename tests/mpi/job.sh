#!/bin/bash
# Linking is all it takes for one table and one profile, whatever regions the ranks have.
# shellcheck source=tests/mpi/lib.sh
source "${top_srcdir:?}/tests/mpi/lib.sh"

check() {
    build scenarios
    launch differ.json -n 5 ./scenarios differ
    expect_tables 1
    expect_no_text out .
    expect_json differ.json '.job | .ranks == 5 and .nodes == 1 and .complete'
    expect_json differ.json '[row("first"), row("second")] |
        all(.ranks == 4 and .calls == 4 and .flops.value == 40)'
    expect_json differ.json 'row("last alone") | .ranks == 1 and .flops.value == 7'

    # Tables for the two halves, one that cannot be saved, and the job's.
    launch whole.json -n 4 ./scenarios mid_run
    expect_tables 4
    expect_json odd.json '.job.complete == false and
        (row("open/done") | .ranks == 2 and .calls == 2 and .flops.value == 2 + 4)'
    expect_json whole.json '.job.complete and (row("open/done") | .calls == 8 and .flops.value == 20)'
    expect_no_checkpoints
}
for_each_mpi check
