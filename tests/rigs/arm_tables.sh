#!/bin/bash
# shellcheck disable=SC2016
# The Arm groups: simulated Arm CPUs inside the guest, whose kernel sets the real SVE vector length.
. "${top_srcdir:?}/tests/lib.sh"
. "$top_srcdir/tests/rigs/guest.sh"
. "$top_srcdir/tests/rigs/figures.sh"
guest_cc workload "$top_srcdir/tests/rigs/workload.c" -ltallymark

guest_run 1 max,pauth=off,sve-max-vq=4 <<'EOF'
for run in n1-128 v2-128 v1-128 v1-256 a64fx-128 a64fx-256 a64fx-512; do
    echo $((${run#*-} / 8)) >/proc/sys/abi/sve_default_vector_length
    TALLYMARK_OUTPUT=$run.json simnode ${run%-*} workload mix >$run.known 2>$run.table
done
TALLYMARK_EVENTS=flops_dp,flops_sp TALLYMARK_OUTPUT=precisions.json \
    simnode a64fx workload mix >precisions.known 2>precisions.table
EOF

load() { cp "$1.json" profile.json && cp "$1.known" known.json; }
for run in v2-128 v1-128 v1-256 a64fx-128 a64fx-256 a64fx-512; do
    echo "$run"
    load "$run"
    # The events count speculated operations too, and lanes that are masked off.
    expect_figures '$known.unmodelled == 0 and (row("arithmetic") |
        (.flops | .value == $known.flops and .marks != null and .marks != []) and
        (.metrics.instructions | . == null or exactly($known.instructions)))'
    [[ $run == a64fx* ]] || expect_figures 'sound_bytes(64)'
done
expect_figures 'sound_bytes(256) and (row("triad").bytes | is(256 * ($known.triad_lines - $known.triad_l3_prefetches)))'
(($(jq .flops a64fx-512.known) > $(jq .flops a64fx-256.known))) || fail "the vector length did not change"

load precisions
expect_figures 'row("arithmetic").metrics | (.flops_dp | is($known.flops_dp)) and (.flops_sp | is($known.flops_sp))'
load n1-128
expect_figures '(row("arithmetic").flops | missing("FLOP")) and sound_bytes(64)'
