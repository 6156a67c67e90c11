#!/bin/bash
# A planted imbalance gives the efficiencies that arithmetic predicts.
# shellcheck source=tests/mpi/lib.sh
source "${top_srcdir:?}/tests/mpi/lib.sh"

# Useful times of 1, 2, 3 and 4 units within 4; then of 1 unit each within 4.
check() {
    build scenarios
    launch job.json -n 4 ./scenarios imbalance 0.3
    expect_json job.json 'row("uneven") | .busiest.rank == 3 and .busiest.node == "'"$HOSTNAME"'"'
    expect_json job.json 'row("uneven").efficiency | (.load_balance | near(2.5 / 4; 0.1)) and
        (.communication | near(1; 0.1)) and (.parallel | near(2.5 / 4; 0.15))'
    expect_json job.json 'row("in turn").efficiency | (.load_balance | near(1; 0.1)) and
        (.communication | near(1 / 4; 0.2)) and (.parallel | near(1 / 4; 0.2))'
    expect_json job.json 'row("uneven").mpi_seconds | (.max | near(0.9; 0.15)) and .min < 0.15'
}
for_each_mpi check
