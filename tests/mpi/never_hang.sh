#!/bin/bash
# Ranks that differ, have measuring off, lack the library or are spawned never hang the job.
# shellcheck source=tests/mpi/lib.sh
source "${top_srcdir:?}/tests/mpi/lib.sh"

check() {
    build scenarios
    build_plain scenarios
    local common=(./scenarios common)

    # The first rank, which prints, has measuring off; and only the last counts page faults.
    launch mixed.json -n 1 env TALLYMARK_ENABLE=0 "${common[@]}" : -n 1 "${common[@]}" \
        : -n 1 env TALLYMARK_EVENTS=page-faults "${common[@]}"
    expect_tables 1
    expect_json mixed.json '.job.ranks == 3 and (row("common") | .ranks == 2 and .flops.value == 2000)'
    expect_json mixed.json '.job.unmeasured_ranks == [0]'

    TALLYMARK_ENABLE=0 launch off.json -n 2 "${common[@]}"
    expect_no_text err .
    [[ ! -e off.json ]] || fail "a job with measuring off wrote a profile"

    launch forks.json -n 2 ./scenarios forks
    expect_tables 1
    expect_json forks.json '.job.complete and row("common").calls == 2'

    local first second
    for first in scenarios scenarios-plain; do
        [[ $first == scenarios ]] && second=scenarios-plain || second=scenarios
        launch $first.json -n 2 ./$first wildcard : -n 2 ./$second wildcard
        [[ $(<out) == 'sum 6' ]] || fail "the program's output changed: $(<out)"
        expect_tables 1
        expect_text err 'Not every rank answered'
        expect_json $first.json '.job.complete == false and row("common").ranks == 2'
    done
    expect_json scenarios.json '.job.missing_ranks == [2, 3]'
    expect_json scenarios-plain.json '.job.missing_ranks == [0, 1]'

    # With no folder to meet in, the table still comes.
    TALLYMARK_MPI_WAIT=0.5 launch no/folder -n 2 "${common[@]}" : -n 1 ./scenarios-plain common
    expect_tables 1

    # Debian's MPICH is built on UCX, which cannot spawn.
    if [[ $mpi == openmpi ]]; then
        OMPI_MCA_btl=self,tcp launch spawn.json -n 1 ./scenarios spawn
        expect_tables 2
        expect_json spawn.json '.job.ranks == 1 and [.regions[].path] == [["parent"]]'
        expect_json spawn.spawn-*.json '.job.ranks == 2 and [.regions[].path] == [["child"]]'
    fi
    expect_no_checkpoints

    mkdir folder && cd folder
    TMPDIR=$(mktemp -d) "$mpirun" -n 2 ../scenarios late 0.3 2>err1 </dev/null &
    "$mpirun" -n 3 ../scenarios late 0.3 2>err2 </dev/null
    wait $!
    jq -s 'map([.job.ranks, .job.complete]) | sort' ./*.json >../jobs
    expect_json ../jobs '. == [[2, true], [3, true]]'
    expect_no_checkpoints
}
for_each_mpi check
