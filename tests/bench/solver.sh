#!/bin/bash
# The demo's solver with default settings, against the same program with measuring off.
. "${top_srcdir:?}/tests/lib.sh"
need mpirun
unset OMPI_MCA_mpi_yield_when_idle
export OMP_NUM_THREADS=1

microseconds() {
    local start=${EPOCHREALTIME/[.,]/}
    TALLYMARK_ENABLE=$1 mpirun -n 2 "$top_builddir/examples/cg" 700 >/dev/null 2>&1
    echo $((${EPOCHREALTIME/[.,]/} - start))
}

for _ in $(seq 15); do echo "$(microseconds 0) $(microseconds 1)"; done |
    awk '{ print $2 / $1, $1 / 1e6 }' | sort -n |
    awk '{ ratio[NR] = $1; seconds[NR] = $2 } END {
        printf "The demo solver, 2 ranks, %.1f s, whole job: %+.1f%% when measured", seconds[8], 100 * (ratio[8] - 1)
        printf " (quartiles %+.1f%% and %+.1f%%; target: 1%%)\n", 100 * (ratio[4] - 1), 100 * (ratio[12] - 1) }'
