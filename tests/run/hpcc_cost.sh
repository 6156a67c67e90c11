#!/bin/bash
# Debian's hpcc with and without `tallymark run`, in turn, with default settings. Its RandomAccess
# part polls MPI once for each update of its table, which makes it a hard case.
. "${top_srcdir:?}/tests/lib.sh"
need mpirun hpcc
input=/usr/share/doc/hpcc/examples/_hpccinf.txt
[[ -e $input ]] || skip "$input is missing"
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
unset OMPI_MCA_mpi_yield_when_idle

microseconds() {
    local began=${EPOCHREALTIME/[.,]/}
    rm -f hpccoutf.txt
    mpirun -n 1 "$@" hpcc 2>table
    echo $((${EPOCHREALTIME/[.,]/} - began))
    expect_text hpccoutf.txt '^Success=1'
}

# compare ORDER SECONDS: with a matrix of that order, on a grid of 1 by 1.
compare() {
    sed -e "6s/^[0-9]*/$1/" -e '11,12s/^[0-9]*/1/' $input >hpccinf.txt
    rm -f plain measured
    SECONDS=0
    while ((SECONDS < $2)); do
        microseconds >>plain
        microseconds tallymark run -o profile.json >>measured
    done
    echo "hpcc of order $1 under tallymark run, $(wc -l <plain) runs each, $(jq .total.mpi_calls profile.json) MPI calls"
    paste <(sort -n plain) <(sort -n measured) | awk '{ plain[NR] = $1; measured[NR] = $2 } END {
        middle = int((NR + 1) / 2)
        printf "  medians %.3f s and %.3f s: %+.1f%% (target: 1%%); fastest runs: %+.1f%%\n",
            plain[middle] / 1e6, measured[middle] / 1e6, 100 * (measured[middle] / plain[middle] - 1),
            100 * (measured[1] / plain[1] - 1) }'
}

compare 2000 45
compare 4000 90
