#!/bin/bash
# The simulated node itself: the distribution's PAPI must read the known counts from it.
. "${top_srcdir:?}/tests/lib.sh"
. "$top_srcdir/tests/rigs/node.sh"
reader=$top_builddir/tests/rigs/papi_reader
[[ -x $reader ]] || skip "PAPI is not installed"
export ASAN_OPTIONS=detect_leaks=0 # PAPI's

for model in snb ivb bdx skx clx icx; do
    simnode "$model" preempt=7 "$reader" PAPI_DP_OPS PAPI_TOT_INS
    simnode "$model" preempt=7 "$reader" PAPI_SP_OPS
done
for model in zen2 zen3; do
    simnode "$model" preempt=7 "$reader" PAPI_FP_OPS PAPI_TOT_INS PAPI_TOT_CYC
done
simnode hsx preempt=7 "$reader" PAPI_TOT_INS PAPI_TOT_CYC

# Eight FLOP events fit a Skylake core only without SMT.
simnode skx preempt=7 smt=0 "$reader" PAPI_DP_OPS PAPI_SP_OPS
expect_status 3 simnode skx preempt=7 smt=1 "$reader" PAPI_DP_OPS PAPI_SP_OPS
