#!/bin/bash
# Only a tight polling loop is sampled, the table says so, and every call is still counted.
. "${top_srcdir:?}/tests/mpi/lib.sh"

check() {
    build polls
    launch sparse.json -n 1 ./polls
    expect_json sparse.json 'row("sparse").mpi_calls == 10000 and (.notes | any(test("polled")) | not)'
    launch dense.json -n 1 ./polls dense
    expect_json dense.json '(.notes | any(test("polled"))) and row("sparse").mpi_calls == 10000 and
        (row("dense") | .mpi_calls == 3000000 and .mpi_seconds.max > 0)'
}
for_each_mpi check
