#!/bin/bash
# A planted imbalance gives the efficiencies that arithmetic predicts.
# shellcheck source=tests/mpi/lib.sh
source "${top_srcdir:?}/tests/mpi/lib.sh"

# expect_efficiency REGION BALANCE COMMUNICATION: close to what the ranks' own stopwatches give, and
# as near to the planted figures as a busy machine allows.
expect_efficiency() {
    local useful
    useful=$(jq -cs --arg region "$1" 'map(select(.region == $region).useful)' out)
    # shellcheck disable=SC2016
    expect_json job.json "$useful as \$useful | row(\"$1\")"' | .seconds.max as $elapsed |
        ($useful | add / length) as $mean | ($useful | max) as $max |
        (.mpi_seconds.mean + $mean | near($elapsed; 0.1)) and (.efficiency |
        (.load_balance | near($mean / $max; 0.05) and near('"$2"'; 0.25)) and
        (.communication | near($max / $elapsed; 0.05) and near('"$3"'; 0.25)) and
        (.parallel | near($mean / $elapsed; 0.05)))'
}

check() {
    build scenarios
    launch job.json -n 4 ./scenarios imbalance 0.3
    expect_json job.json 'row("uneven").busiest == {rank: 3, node: "'"$HOSTNAME"'"}'
    # Useful times of 1, 2, 3 and 4 units within 4; then of 1 unit each within 4.
    expect_efficiency uneven '2.5 / 4' 1
    expect_efficiency 'in turn' 1 '1 / 4'
}
for_each_mpi check
