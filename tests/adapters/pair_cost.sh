#!/bin/bash
# The cost of a begin/end pair through each adapter.
. "${top_srcdir:?}/tests/lib.sh"
. "$top_srcdir/tests/adapters/build.sh"
need "${cxx[0]}"
export TALLYMARK_EVENTS=none TALLYMARK_OUTPUT=profile.json

"${cxx[@]}" -O2 -c "$here/pair_cost_guard.cpp"
"${c[@]}" -O2 -I"$top_srcdir/markers" -I"$adapters/likwid" -c "$here/pair_cost.c"
"${cxx[@]}" -o pair_cost ./*.o -ltallymark-run -ltallymark-kokkos "${with_tallymark[@]}"
./pair_cost floor 2>table || fail "$(<table)"
use_python_module
python3 "$here/pair_cost.py" "$(<floor)" 2>table || fail "$(<table)"
