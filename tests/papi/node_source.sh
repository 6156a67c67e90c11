#!/bin/bash
# An event of a node-wide PAPI component counts once, however many ranks read it.
. "${top_srcdir:?}/tests/uncore/standin.sh"
. "$top_srcdir/tests/lib.sh"
. "$top_srcdir/tests/papi/lib.sh"
need mpicc mpirun
grep -q 'define TMK_LIBPAPI ' "$top_builddir/config.h" || skip "built without PAPI"
[[ -e $top_builddir/.libs/libtallymark-mpi.so ]] || skip "built without MPI"
papi=$(papi_for_tests)
mpicc -D_GNU_SOURCE -I"$top_srcdir" -I"$top_srcdir/markers" -o packets "$top_srcdir/tests/papi/packets.c" \
    -L"$top_builddir/.libs" -Wl,--no-as-needed -ltallymark-mpi -ltallymark

mount -t tmpfs standin /sys/class || skip "cannot mount over /sys/class"
counters=/sys/class/infiniband/card/ports/1/counters
export TALLYMARK_EVENTS=infiniband:::card_1:port_xmit_packets
export TMPDIR=$PWD
mkdir -p $counters
echo "4: ACTIVE" >$counters/../state
for ranks in 1 3; do
    echo 500 >$counters/port_xmit_packets
    TALLYMARK_LIBPAPI=$papi/libpapi.so TALLYMARK_OUTPUT=profile.json \
        mpirun -n $ranks ./packets $counters/port_xmit_packets
    expect_json profile.json '[.total, row("work")] |
        all(.events[env.TALLYMARK_EVENTS].value | near(1000000; 0.001))'
done
