#!/bin/bash
# Kills a job at 100 random moments. What is on disk always opens, and its numbers agree.
# shellcheck source=tests/mpi/lib.sh
source "${top_srcdir:?}/tests/mpi/lib.sh"
use_mpi mpich || use_mpi openmpi || skip "no MPI is installed"
build scenarios
export TALLYMARK_CHECKPOINT=0.001

both_started() { [[ -f pids && $(wc -l <pids) == 2 ]]; }

# Every job of a series has the same path, so it finds the remains of all before it.
kill_series() {
    mkdir "$1" && cd "$1"
    RANDOM=$1
    local round pids before after
    for round in {1..25}; do
        rm -f pids
        before=$(compgen -G 'job.json.checkpoints/*[0-9]' | wc -l) || true
        launch job.json -n 2 ../scenarios endless pids 2>/dev/null &
        await both_started
        mapfile -t pids <pids
        sleep "0.0$((RANDOM % 10))$((RANDOM % 10))"
        # One rank, or both at once.
        kill -KILL "${pids[@]:RANDOM % 2}" 2>/dev/null || true
        ! wait $! || fail "round $round: the kill went unnoticed"
        after=$(compgen -G 'job.json.checkpoints/*[0-9]' | wc -l) || continue
        ((after - before <= 1)) || fail "round $round left more than one file"
        ((after == before)) || echo >>../checkpointed
        recover job.json
        expect_no_text recovered.json 'cannot be read'
        # A step may be open, before or after it has declared its work.
        expect_json recovered.json '.job.ranks == 2 and .job.complete == false and
            all(.regions[]; .ranks <= 2) and all(.regions[] | select(.path == ["open", "step"]);
                (.flops.value // 0) - 10 * .calls | fabs <= 20)'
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
(($(wc -l <checkpointed) >= 50)) || fail "too few to prove anything"
