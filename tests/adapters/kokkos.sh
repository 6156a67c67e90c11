#!/bin/bash
# The Kokkos tool, loaded by Debian's Kokkos.
. "${top_srcdir:?}/tests/lib.sh"
. "$top_srcdir/tests/adapters/build.sh"
[[ -e /usr/include/trilinos/Kokkos_Core.hpp ]] || skip "Kokkos is not installed"
unset "${!KOKKOS_@}"

$CXX -std=c++23 -isystem /usr/include/trilinos -o kernels "$here/kokkos.cpp" -ltrilinos_kokkoscore
KOKKOS_PROFILE_LIBRARY=libtallymark-kokkos.so TALLYMARK_OUTPUT=tool.json ./kernels >tool.out
tallymark run -o run.json ./kernels >run.out
for way in tool run; do
    [[ $(<$way.out) == 200000 ]] || fail "the output changed: $(<$way.out)"
    expect_json $way.json 'row("solve").calls == 1 and row("solve/fill").calls == 5 and
        row("solve/inner/sum").calls == 5 and row("solve/Kokkos::deep_copy").calls == 1 and
        row("section/scan").calls == 1'
done

tallymark run -o other.json env KOKKOS_TOOLS_LIBS=other.so env >settings
[[ $(grep ^KOKKOS_ settings) == KOKKOS_TOOLS_LIBS=other.so ]] || fail "a script's own tool was not left alone"
