#!/bin/bash
# Programs written for LIKWID, compiled against tallymark's adapter.
. "${top_srcdir:?}/tests/lib.sh"
. "$top_srcdir/tests/adapters/build.sh"
headers=("-I$adapters/likwid" "-I$top_srcdir/markers")
export TALLYMARK_EVENTS=page-faults

"${c[@]}" "${headers[@]}" -o plain "$here/likwid.c"
./plain 2>silence
[[ ! -s silence ]] || fail "the macros do something without -DLIKWID_PERFMON"

"${c[@]}" "${headers[@]}" -DLIKWID_PERFMON -o marked "$here/likwid.c" -ltallymark-likwid "${with_tallymark[@]}"
TALLYMARK_OUTPUT=c.json ./marked
expect_likwid_regions c.json
expect_likwid_regions early.json

for group in FLOPS_DP:flops_dp FLOPS_SP:flops_sp MEM:bytes MEM_DP:bytes MEM_DP:flops_dp; do
    tallymark run -e "${group%:*}" -o group.json true
    expect_json group.json "[.columns[].name] | index(\"${group#*:}\") != null"
done

[[ -n $FC ]] || exit 0
"${fortran[@]}" "-I$top_builddir/markers/adapters/likwid" -o marked "$here/likwid.f90" \
    -ltallymark-likwid "${with_tallymark[@]}"
TALLYMARK_OUTPUT=fortran.json ./marked
expect_likwid_regions fortran.json
