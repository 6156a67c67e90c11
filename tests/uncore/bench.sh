# shellcheck shell=bash
# What counting at the uncore costs, with stand-in boxes on the real kernel.
# shellcheck source=tests/uncore/standin.sh
source "${top_srcdir:?}/tests/uncore/standin.sh"
# shellcheck source=tests/lib.sh
source "$top_srcdir/tests/lib.sh"
need_cpu_wide_counting
(($(nproc) > 1)) || skip "two CPUs are needed"

# measure CHANNELS CPUMASK TOPOLOGY. A box on the other CPU is read by interrupt, like a real one on
# the other socket.
measure() {
    standin_pmus
    for ((channel = 0; channel < $1; channel++)); do standin_imc $channel "$2"; done
    HWLOC_SYNTHETIC=$3 TALLYMARK_OUTPUT=profile.json \
        taskset -c 0 "$top_builddir/tests/uncore/bench" 2>table
    expect_json profile.json '.total.bytes.source == "uncore"'
}

echo "Uncore counters: one socket with 8 channels"
measure 8 0 "package:1 core:2 pu:1"
echo "Uncore counters: two sockets with 12 channels each"
measure 12 0,1 "package:2 core:1 pu:1"
