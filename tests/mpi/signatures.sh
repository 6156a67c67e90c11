#!/bin/bash
# Every wrapper has as many arguments as each MPI's own mpi.h declares.
# shellcheck source=tests/mpi/lib.sh
source "${top_srcdir:?}/tests/mpi/lib.sh"

check() {
    printf '#include "mpi/calls.h"\n#define EACH(name, n, ...) @ MPI_##name n\n#include "mpi/calls.def"\n' |
        "$mpicc" -E -P -I"$top_srcdir" -x c - | tr @ '\n' | awk 'NF { print $1, $2 }' | sort >ours
    echo '#include <mpi.h>' | "$mpicc" -E -P -x c - | tr '\n;' ' \n' |
        sed -nE 's/.*\bint +(MPI_[A-Za-z_]+) *\(([^)]*)\).*/\1,\2/p' |
        awk -F, '{ print $1, NF - 1 }' | sort -u >theirs
    join ours theirs >both
    (($(wc -l <both) > 150)) || fail "only $(wc -l <both) calls were compared"
    awk '$2 != $3' both >wrong
    expect_no_text wrong .
    # MPICH has all of MPI 4, so a name that it lacks is misspelt.
    [[ $mpi != mpich ]] || join -v 1 ours theirs >wrong
    expect_no_text wrong .
}
for_each_mpi check
