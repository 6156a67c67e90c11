#!/bin/bash
# The cost of the MPI layer: a wrapped call, start-up, checkpoints and MPI_Finalize.
# shellcheck source=tests/mpi/lib.sh
source "${top_srcdir:?}/tests/mpi/lib.sh"
unset TALLYMARK_EVENTS

calls() {
    build bench_calls
    TALLYMARK_EVENTS=none launch job.json -n 1 ./bench_calls
    cat out
    build bench_wait
    OMPI_MCA_mpi_yield_when_idle=0 launch job.json -n 2 ./bench_wait
    jq -r '.regions[0] | "  a wait by polling: \(100 * .mpi_seconds.max / .seconds.max | round)% is charged to MPI"' job.json
}
for_each_mpi calls

use_mpi openmpi || use_mpi mpich
"$mpicc" "${c_flags[@]}" -DSTOPWATCH -shared -fPIC "$sources/bench_job.c" -o stopwatch.so
"$mpicc" "${c_flags[@]}" "$sources/bench_job.c" -o with "${libraries[@]}" "$PWD/stopwatch.so"
"$mpicc" "${c_flags[@]}" "$sources/bench_job.c" -o without -DTALLYMARK_DISABLE "$PWD/stopwatch.so"

line() { printf '  %-40s %8.3f %-8s target %s\n' "$@"; }
median_start_ms() { awk '$1 == "start" { print 1000 * $2 }' out | sort -g | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'; }
start_up() { line "start-up, CPU per rank of $1" "$(jq -n "$(median_start_ms) - $bare_start")" ms 5; }

echo "== a job with 1,000 regions on $(nproc) cores, with $mpi"
launch job.json -n 2 ./without 0
bare_start=$(median_start_ms)
launch job.json -n 2 ./with 15
start_up 2
line "checkpoints, dearest rank over 15 s" "$(awk '$1 == "checkpoints" && $2 > most { most = $2 }
    END { print 100 * most }' out)" % 0.1

for _ in 1 2 3 4; do
    launch job.json -n 64 ./with 0
    # From the first rank's call to the last rank's return from tallymark.
    awk '$1 == "finalize" { if (!called || $2 < called) called = $2; if ($3 > done) done = $3; cpu += $4 }
        END { print done - called, cpu }' out >>finalize
done
expect_json job.json '.job.ranks == 64 and .job.complete and (.regions | length == 1001)'
start_up 64
read -r elapsed cpu < <(sort -g finalize)
line "added to MPI_Finalize, 64 ranks" "$elapsed" s "0.25 (CPU of all ranks: $cpu s)"
