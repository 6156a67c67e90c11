#!/bin/bash
# A planted imbalance gives the efficiencies that arithmetic predicts.
# shellcheck source=tests/mpi/lib.sh
source "${top_srcdir:?}/tests/mpi/lib.sh"

# expect_efficiency REGION: the definitions, applied to the ranks' own stopwatches. Sleeps last as
# long as a busy machine pleases, so the planted figures are not what happened.
expect_efficiency() {
    local ranks
    ranks=$(jq -cs --arg region "$1" 'map(select(.region == $region)) | sort_by(.rank)' out)
    # shellcheck disable=SC2016
    expect_json job.json "$ranks as \$ranks | row(\"$1\")"' | def mean(f): $ranks | map(f) | add / 4;
        ($ranks | map(.useful) | max) as $max | ($ranks | map(.elapsed) | max) as $elapsed |
        (.seconds.max | near($elapsed; 0.05)) and
        (.mpi_seconds.mean | near(mean(.elapsed - .useful); 0.05)) and
        ($ranks[.busiest.rank].useful | near($max; 0.05)) and .busiest.node == env.HOSTNAME and
        (.efficiency | (.load_balance | near(mean(.useful) / $max; 0.05)) and
            (.communication | near($max / $elapsed; 0.05)) and
            (.parallel | near(mean(.useful) / $elapsed; 0.05)))'
}

check() {
    build scenarios
    launch job.json -n 4 ./scenarios imbalance 0.3
    # Useful times of 1, 2, 3 and 4 units within 4; then of 1 unit each within 4.
    expect_efficiency uneven
    expect_efficiency 'in turn'
}
export HOSTNAME
for_each_mpi check
