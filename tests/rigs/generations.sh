#!/bin/bash
# shellcheck disable=SC2016
# On each simulated x86 generation, a known mix of operations gives the known figures through RDPMC.
. "${top_srcdir:?}/tests/lib.sh"
. "$top_srcdir/tests/rigs/node.sh"
. "$top_srcdir/tests/rigs/figures.sh"

# The default group fits beside the watchdog and an SMT sibling, so nothing is scaled.
check_default() {
    measure mix '' "${@:2}" preempt=5
    expect_figures '$known.rdpmcs > 160 and $known.preemptions > 20 and $known.unmodelled == 0 and
        ([.. | .marks? // empty | .[]] | index("scaled") == null) and
        (row("triad").flops.value // 0) == 0 and
        (row("arithmetic").metrics.instructions | . == null or .value == null or
            exactly($known.instructions)) and ('"$1)"
}
exact='([row("arithmetic", "loads", "instant").flops] |
    all(.source == "hardware" and exactly($known.flops)))'
for model in icx spr emr gnr adl rpl zen1 zen2 zen3 zen4 zen4c zen5; do
    check_default "$exact and sound_bytes(64)" "$model"
done
for model in bdx skx clx; do
    check_default "$exact" "$model" smt=1
    check_default "$exact and sound_bytes(64)" "$model" smt=0
done
# Intel does not say how E-cores count an FMA.
for model in srf mtl lnl arl; do
    check_default '([row("arithmetic", "instant").flops] |
        all(is($known.flops) and marked("estimate"))) and
        sound_bytes(64)' "$model"
done
# Sandy and Ivy Bridge count again what waits for memory, and Haswell has no FLOP event.
for model in snb ivb; do
    check_default '(row("arithmetic").flops | is($known.flops)) and sound_bytes(64) and
        (row("loads").flops | .value > $known.flops and marked("upper-bound"))' "$model" smt=0
    check_default 'row("arithmetic").flops | marked("estimate")' "$model" smt=1
done
check_default '(row("arithmetic").flops | missing("FLOP")) and sound_bytes(64)' hsx

# More events than counters. Each figure is right or absent; $1 lists those that must be there.
check_multiplexed() {
    measure mix flops,flops_dp,flops_sp,memory,clock,branches,caches "${@:2}" preempt=5
    expect_figures 'sound_bytes(64) and $known.rotations > 1000 and
        (row("arithmetic") | .metrics + {flops} | with_entries(select(.value.value != null and
                $known[.key] != null)) |
            (['"$1"'] - keys == []) and
            (to_entries | all(.key as $name | .value | is($known[$name]))) and
            any(marked("scaled") and .coverage < 1))'
}
all='"flops", "cycles", "instructions", "branch_count", "branch_misses"'
for model in 'snb smt=0' 'ivb smt=0' bdx skx clx icx spr emr gnr 'srf taken=4' adl rpl mtl lnl arl \
    zen1 zen5; do
    # shellcheck disable=SC2086
    check_multiplexed "$all"', "flops_dp", "flops_sp"' $model
done
check_multiplexed "${all#*,}" hsx taken=1
for model in zen2 zen3 zen4; do
    check_multiplexed "$all" "$model"
    expect_figures 'row("arithmetic").metrics | [.flops_dp, .flops_sp] | all(.value == null)'
done
