#!/bin/bash
# The markers with more threads, more regions and more calls.
. "${top_srcdir:?}/tests/lib.sh"
export TALLYMARK_OUTPUT=/dev/null TALLYMARK_CHECKPOINT=0

echo "Threads, with the default events"
OMP_WAIT_POLICY=active OMP_PROC_BIND=true "$top_builddir/tests/bench/threads" 2>/dev/null
echo "Memory, with the default events"
"$top_builddir/tests/bench/memory" 1000000000
if "$top_builddir/tests/rigs/simnode" icx true 2>/dev/null; then
    echo "Memory, with the default events of a simulated Ice Lake node"
    "$top_builddir/tests/rigs/simnode" icx "$top_builddir/tests/bench/memory" 0
fi
