#!/bin/bash
# Debian's LAMMPS under `tallymark run`: its results stay, and its own timers agree with ours.
. "${top_srcdir:?}/tests/lib.sh"
need mpirun lmp
[[ -e $top_builddir/.libs/libtallymark-mpi.so ]] || skip "built without MPI"
export OMP_NUM_THREADS=1
cat >melt <<'EOS'
units lj
lattice fcc 0.8442
region box block 0 8 0 8 0 8
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 1.44 1
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
fix 1 all nve
run 200
EOS
mpirun -n 2 lmp -in melt >plain
began=$EPOCHREALTIME
tallymark run -o melt.json mpirun -n 2 lmp -in melt >measured
ended=$EPOCHREALTIME
[[ $(grep -E '^ +200 ' plain) == "$(grep -E '^ +200 ' measured)" ]] || fail "the results differ"

loop=$(awk '/^Loop time/ { print $4 }' measured)
forces=$(awk '$1 == "Pair" && $2 == "|" { print $3 }' measured)
expect_json melt.json ".job.ranks == 2 and (.total | .seconds.min >= $loop and
    .seconds.max <= ${ended/,/.} - ${began/,/.} and .mpi_calls > 2 * 200 and
    .mpi_seconds.min > 0 and .seconds.mean - .mpi_seconds.mean >= $forces)"
