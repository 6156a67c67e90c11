#!/bin/bash
# shellcheck disable=SC2016
# Situations that have misled users of counter tools, on the simulated node.
. "${top_srcdir:?}/tests/lib.sh"
. "$top_srcdir/tests/rigs/node.sh"
. "$top_srcdir/tests/rigs/figures.sh"

# One marker in serial code counts the whole team once.
measure team '' icx preempt=5
expect_figures '(row("team").flops | exactly(6 * $known.flops)) and
    (row("team/inside").flops | exactly(3 * $known.flops))'

# A thread that moves between P- and E-cores gives the sum of both PMUs, unscaled.
measure hybrid '' mtl preempt=5
expect_figures '(row("both") | .flops.value == 2 * $known.flops and
        (.metrics.instructions | exactly(2 * $known.instructions))) and
    row("e-core").flops.value == $known.flops'
# Alder Lake's E-cores have no FLOP event.
measure hybrid '' adl preempt=5
expect_figures '(row("p-core").flops | exactly($known.flops)) and row("e-core").flops.value == null and
    (row("both").flops | .value == $known.flops and marked("lower-bound"))'

# On the PMU for one read and off it for the next.
for model in icx zen4; do
    measure eviction '' "$model" preempt=5
    expect_figures '(row("on").flops | exactly($known.flops)) and (row("off").flops | missing("never")) and
        ([row("leaving", "returning").flops] |
            all(is(2 * $known.flops) and marked("scaled") and (.coverage | near(0.5; 0.01))))'
done

# Three FLOP events pass AMD's validation as a group, but could never run beside the watchdog.
measure mix r0103,r0203,r0c03 zen4
expect_figures '[row("arithmetic").events[].value] | length == 3 and (add | near($known.flops; 0.01))'
# Three response masks need more than a core's two registers.
mask() { echo "cpu/event=0xb7,umask=1,offcore_rsp=$1/"; }
measure mix "$(mask 0x104000001),$(mask 0x730000001),$(mask 0x73c000001)" icx
expect_figures '[row("loads").events[].value] | length == 3 and (add | near(2 * $known.load_lines; 0.01))'
# Another user holds every counter.
measure mix '' zen4 taken=5
expect_figures 'row("arithmetic") | .calls == 10 and (.flops | missing("counter"))'

# RDPMC is forbidden; the page has no clock; the watchdog is off.
measure mix '' icx rdpmc=0
expect_figures '$known.rdpmcs == 0 and (row("arithmetic").flops | exactly($known.flops))'
for option in user-time=0 watchdog=0; do
    measure mix '' zen4 "$option" preempt=5
    expect_figures '$known.rdpmcs > 0 and ([row("arithmetic", "instant").flops] | all(exactly($known.flops)))'
done

# An unknown CPU keeps the generic events, and no other CPU's encodings are tried on it.
for model in future-intel future-amd; do
    measure mix '' "$model"
    expect_figures 'row("arithmetic") | (.flops | missing("CPU")) and
        (.metrics.instructions | exactly($known.instructions))'
done

# No PMU, or a refusal: times, calls, and the remedy once.
refused() {
    measure mix '' icx "${@:2}"
    expect_figures 'row("arithmetic") | .calls == 10 and .seconds.max > 0 and (.flops | missing("'"$1"'"))'
    [[ $(tr -s ' \n' ' ' <table | grep -o "$1" | wc -l) == 1 ]] || fail "not once: $1: $(<table)"
}
refused 'virtual PMU' no-pmu=1
refused 'perf_event_paranoid=2' paranoid=4
refused 'seccomp' refuse=1
refused 'CONFIG_PERF_EVENTS' refuse=38
# The open decides, not the setting.
measure mix '' icx paranoid=4 capable=1
expect_figures 'row("arithmetic").flops | exactly($known.flops)'

# A checkpoint's thread would make system calls of its own.
for model in skx icx zen5 adl; do
    TALLYMARK_CHECKPOINT=0 simnode "$model" "$top_builddir/tests/rigs/workload" quiet ||
        fail "$model: a pair made a system call"
done
simnode icx paranoid=0 "$top_builddir/tests/rigs/targets"
