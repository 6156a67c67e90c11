#!/bin/bash
# FLOPs and memory traffic in the distribution's PAPI, as software-defined events.
# shellcheck disable=SC2016
. "${top_srcdir:?}/tests/uncore/standin.sh"
. "$top_srcdir/tests/lib.sh"
. "$top_srcdir/tests/papi/lib.sh"
library=$top_builddir/.libs/libtallymark-sde.so
[[ -e $library ]] || skip "built without libsde"
need papi_native_avail
build_papi_program count -L"$top_builddir/.libs" -Wl,--no-as-needed -ltallymark-sde

if (. "$top_srcdir/tests/rigs/node.sh"); then
    . "$top_srcdir/tests/rigs/node.sh"
    expect_counts '$1 == $2' simnode icx ./count 0 sde:::tallymark::FLOPS_DP
    expect_counts '$1 == -1 && $2 == -1' simnode hsx ./count 0 sde:::tallymark::{FLOPS_DP,MEM_BYTES}
fi

stand_in_memory
expect_counts '$1 >= 64 * 5000 && $2 == 0' ./count 5000 sde:::tallymark::MEM_{READ,WRITE}_BYTES
LD_PRELOAD=$library papi_native_avail >events
expect_text events 'sde:::tallymark::MEM_READ_BYTES'
expect_text events 'memory controllers'
