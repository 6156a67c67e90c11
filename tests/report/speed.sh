#!/bin/bash
# How long reports take, for profiles of 10,000 and 100,000 regions on 4 ranks.
# shellcheck source=tests/report/lib.sh
. "${top_srcdir:?}/tests/report/lib.sh"

# fastest RUNS ARGUMENT...: in microseconds.
fastest() {
    local best=0 run start took
    for ((run = 0; run < $1; run++)); do
        start=${EPOCHREALTIME/./}
        tallymark "${@:2}" >/dev/null
        took=$((${EPOCHREALTIME/./} - start))
        ((best && best < took)) || best=$took
    done
    echo "$best"
}

sample large small.json 10000
sample large large.json 100000
echo "Reports of a 4-rank job (targets: under 1 s for 10,000 regions, growth near 10)"
printf '  %-24s %12s %12s %8s\n' command 10,000 100,000 growth
for command in 'report -f table' 'report -f csv' 'report -f html' diff; do
    read -ra words <<<"$command"
    small=(small.json) large=(large.json)
    [[ $command != diff ]] || small+=(small.json) large+=(large.json)
    awk -v command="$command" -v small="$(fastest 3 "${words[@]}" "${small[@]}")" \
        -v large="$(fastest 1 "${words[@]}" "${large[@]}")" \
        'BEGIN { printf "  %-24s %10.2f s %10.2f s %8.1f\n", command, small / 1e6, large / 1e6, large / small }'
done
