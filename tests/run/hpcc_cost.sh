#!/bin/bash
# Debian's hpcc alone, with an empty wrapper and under `tallymark run`, in turn, with default
# settings. Its RandomAccess part polls MPI once for each update of its table: a hard case.
. "${top_srcdir:?}/tests/lib.sh"
need mpirun mpicc hpcc
input=/usr/share/doc/hpcc/examples/_hpccinf.txt
[[ -e $input ]] || skip "$input is missing"
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
unset OMPI_MCA_mpi_yield_when_idle
mpicc -O2 -fno-plt -shared -fPIC "$top_srcdir/tests/run/forward.c" -o forward.so

microseconds() {
    local began=${EPOCHREALTIME/[.,]/}
    rm -f hpccoutf.txt
    mpirun -n "$ranks" "$@" hpcc 2>table
    echo $((${EPOCHREALTIME/[.,]/} - began))
    expect_text hpccoutf.txt '^Success=1'
}

# against_plain FILE LABEL: each run over the plain one of its round.
against_plain() {
    paste plain "$1" | awk '{ print 100 * ($2 / $1 - 1) }' | sort -g | awk -v label="$2" '{ cost[NR] = $1 } END {
        printf "  %-32s %+.1f%% (quartiles %+.1f%% and %+.1f%%)\n", label,
            (cost[int((NR + 1) / 2)] + cost[int(NR / 2) + 1]) / 2, cost[int((NR + 3) / 4)], cost[NR + 1 - int((NR + 3) / 4)] }'
}

# compare RANKS ORDER SECONDS: with a matrix of that order, on a grid of 1 by RANKS.
compare() {
    ranks=$1
    sed -e "6s/^[0-9]*/$2/" -e '11s/^[0-9]*/1/' -e "12s/^[0-9]*/$ranks/" $input >hpccinf.txt
    rm -f plain forwarded measured
    SECONDS=0
    while ((SECONDS < $3)); do
        microseconds >>plain
        microseconds tallymark run -o profile.json >>measured
        microseconds -x LD_PRELOAD=./forward.so >>forwarded
    done
    echo "hpcc of order $2 on $ranks rank(s): $(wc -l <plain) rounds, $(($(tail -1 plain) / 1000)) ms, $(jq .total.mpi_calls profile.json) MPI calls"
    against_plain measured "tallymark run (target: 1%)"
    against_plain forwarded "an empty MPI_Testany wrapper"
}

compare 1 4000 150
if (($(nproc --all) > 1)); then
    compare 2 2000 90
    compare 2 4000 150
fi
