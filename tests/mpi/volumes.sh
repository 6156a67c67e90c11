#!/bin/bash
# Calls and bytes sent are exact for every family of MPI calls, also from several threads.
# shellcheck source=tests/mpi/lib.sh
source "${top_srcdir:?}/tests/mpi/lib.sh"

check() {
    build volumes
    launch volumes.json -n 3 ./volumes
    jq -r '.regions[] | (.path[0] | split(" ")) as $expected |
        select([.mpi_calls, .mpi_bytes] != ($expected[:2] | map(tonumber))) |
        "\(.mpi_calls) calls and \(.mpi_bytes) bytes in: \(.path[0])"' volumes.json >wrong
    expect_no_text wrong .
    expect_json volumes.json '(.regions | length > 40) and
        all(.regions[]; .mpi_seconds.max > 0 and .mpi_seconds.max <= .seconds.max)'

    # 2 ranks of 4 threads, with 200 exchanges of 4 calls; thread t sends t + 1 doubles.
    build scenarios
    launch threads.json -n 2 ./scenarios threads
    expect_json threads.json 'row("exchange") |
        .mpi_calls == 2 * 4 * 200 * 4 and .mpi_bytes == 2 * 200 * 8 * (1 + 2 + 3 + 4)'
}
for_each_mpi check
