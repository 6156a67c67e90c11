#!/bin/bash
# The markers with more threads, more regions and more calls.
. "${top_srcdir:?}/tests/lib.sh"
export TALLYMARK_OUTPUT=/dev/null TALLYMARK_CHECKPOINT=0

echo "Threads, with the default events"
OMP_WAIT_POLICY=active OMP_PROC_BIND=true "$top_builddir/tests/bench/threads" 2>/dev/null
echo "Memory, with the default events"
"$top_builddir/tests/bench/memory" 1000000000
if "$top_builddir/tests/rigs/simnode" icx true 2>/dev/null; then
    echo "Memory, with the default events of a simulated Ice Lake: two sockets, with memory controllers"
    # shellcheck disable=SC2016
    "$top_builddir/tests/rigs/simnode" icx cpus=2 smt=0 sockets=2 bash -ec '
        STANDIN_NAMESPACE=1 source "$top_srcdir/tests/uncore/standin.sh"
        standin_imc 0 0,1
        "$top_builddir/tests/bench/memory" 0 bytes_read'
fi
