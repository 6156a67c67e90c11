#!/bin/bash
# A job that ends early keeps its exit status, and leaves a profile marked incomplete.
# shellcheck source=tests/mpi/lib.sh
source "${top_srcdir:?}/tests/mpi/lib.sh"
ulimit -c 0
all_there='.job.complete == false and row("common").flops.value == 3000 and
    (row("open") | .ranks == 3 and .seconds.min > 0)'

check() {
    build scenarios
    local how
    for how in exit together abort; do
        # No timed checkpoint would have seen "open": the leaving rank asks the others for one.
        TALLYMARK_CHECKPOINT=1h launch $how.json -n 3 ./scenarios leave $how 2>/dev/null &&
            fail "$how went unnoticed"
        # Hydra may report the signal with which it ends the other ranks, with or without tallymark.
        local status=$?
        [[ $status == 43 || ($mpi == mpich && $how != abort && $status != 124) ]] ||
            fail "$how gave status $status"
        expect_tables 1
        expect_json $how.json "$all_there"
        recover $how.json
        expect_json recovered.json "$all_there"
    done
    expect_text err 'A rank called MPI_Abort'

    # The profile of an earlier, complete job is at the same path.
    launch crash.json -n 2 ./scenarios differ
    TALLYMARK_CHECKPOINT=0.05 launch crash.json -n 3 ./scenarios leave crash 2>/dev/null &
    await recovers crash.json "$all_there"
    touch crash-now
    ! wait $! || fail "the crash went unnoticed"
    recover crash.json
    expect_json recovered.json "$all_there and all(.regions[]; .path != [\"first\"])"
    [[ $(find crash.json.checkpoints -type f ! -name '*.part' | wc -l) == 1 ]] ||
        fail "not one file for one node: $(ls crash.json.checkpoints)"

    launch crash.json -n 2 ./scenarios late 0.2
    [[ ! -e crash.json.checkpoints ]] || fail "a clean finish left $(ls crash.json.checkpoints)"
    recover crash.json
    expect_json recovered.json '.job.complete and .job.ranks == 2'

    launch no/folder/job.json -n 2 ./scenarios late 0.2
    expect_tables 1
    expect_text err 'no/folder/job.json'
}
for_each_mpi check
