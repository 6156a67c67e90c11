# shellcheck shell=bash
# tallymark selftest passes on simulated CPUs whose counters are right, and fails on the others.
# Its check of memory controllers is in bandwidth.sh.
# shellcheck source=tests/lib.sh
source "${top_srcdir:?}/tests/lib.sh"
expect_status 2 tallymark selftest --fast 2>err
expect_text err "'--fast' is not an option"
# shellcheck source=tests/rigs/node.sh
source "$top_srcdir/tests/rigs/node.sh"
rigged=$top_builddir/tests/uncore/rigged_selftest

# 4,000,000 steps of 12 fused multiply-adds on 4 doubles.
for model in skx spr zen5; do
    simnode $model "$rigged" >out || fail "$model: $(<out)"
    expect_text out '^AVX2, double +flops_dp +hardware +384000000 +384000000 +1.000 +ok'
    expect_text out '^AVX2, single +flops_dp +hardware +0 +0 +ok'
    expect_text out '^socket 0, read +bytes +core-estimate .* 1.000 +ok'
    expect_text out '^new pages +page_faults .* ok'
done

echo "== a CPU with no FLOP event"
simnode hsx "$rigged" >out
expect_text out 'flops +hardware +n/a: '
expect_no_text out 'AVX2'

echo "== a group file with a wrong weight"
printf 'metric flops_dp hardware\n term 2 cpu/event=0xc7,umask=0x10/\n' >wrong.groups
TALLYMARK_GROUPS=wrong.groups expect_status 1 simnode skx "$rigged" >out
expect_text out '^AVX2, double +flops_dp +hardware +192000000 +384000000 +0.500 +FAILED'
[[ $(grep -c FAILED out) == 1 ]] || fail "other counts failed too: $(<out)"

echo "== no PMU, and no perf_event_open at all"
simnode skx no-pmu=1 tallymark selftest >out
expect_text out '^1 of 1 counts agree'
expect_text out '^No FLOP or byte counter could be checked'
expect_status 2 simnode skx refuse=38 tallymark selftest >out
