#!/bin/bash
# Kills a job at 100 random moments. What is on disk always opens, and its numbers agree.
# shellcheck source=tests/mpi/lib.sh
source "${top_srcdir:?}/tests/mpi/lib.sh"
use_mpi mpich || use_mpi openmpi || skip "no MPI is installed"
build scenarios
export TALLYMARK_CHECKPOINT=0.001

both_started() { [[ -f pids && $(wc -l <pids) == 2 ]]; }

# This round's files, in $own. Fails if there is none.
find_own() {
    own=$(find job.json.checkpoints -name '*[0-9]' -newer started 2>/dev/null) && [[ $own ]]
}

# Every job of a series has the same path, so it finds the remains of all before it.
kill_series() {
    mkdir "$1" && cd "$1"
    RANDOM=$1
    local round pids own
    for round in {1..25}; do
        rm -f pids
        touch started
        launch job.json -n 2 ../scenarios endless pids 2>/dev/null &
        await both_started
        mapfile -t pids <pids
        # Half the jobs may die before their first checkpoint, and half are sure to have one.
        ((round % 2 == 0)) || await find_own
        sleep "0.0$((RANDOM % 10))$((RANDOM % 10))"
        # One rank, or both at once.
        kill -KILL "${pids[@]:RANDOM % 2}" 2>/dev/null || true
        ! wait $! || fail "round $round: the kill went unnoticed"
        find_own || continue
        [[ $own != *$'\n'* ]] || fail "round $round left more than one file"
        echo >>../checkpointed
        # Hydra's port names the job. When one comes round again, two jobs pass for one.
        find job.json.checkpoints -path "${own%.*}.*" ! -path "$own" -delete
        recover job.json
        expect_no_text recovered.json 'cannot be read'
        expect_json recovered.json '.job.ranks == 2 and .job.complete == false and
            all(.regions[]; .ranks <= 2)'
        jq '.regions[] | select(.path == ["open", "step"]) | (.flops.value // 0) - 10 * .calls' \
            recovered.json >>surplus
    done
}

series=()
for seed in 1 2 3 4; do
    (trap - EXIT && kill_series $seed) &
    series+=($!)
done
failed=0
for pid in "${series[@]}"; do wait "$pid" || failed=1; done
((!failed)) || fail "a series failed"
echo "$(wc -l <checkpointed) of 100 jobs lived to write a checkpoint"
# A step may be open, before or after it has declared its work. A snapshot reads the work just after
# the calls, so once in a great while it loses its CPU in between, and sees later steps' work.
cat ./*/surplus | jq -s . >surplus.json
expect_json surplus.json 'length > 0 and min >= -20 and (map(select(. > 20)) | length <= 1)'
