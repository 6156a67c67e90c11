#!/bin/bash
# Counters by handle through `use tallymark`.
. "${top_srcdir:?}/tests/lib.sh"
[[ -f $top_builddir/fortran/tallymark.mod ]] || skip "there is no Fortran compiler"
# shellcheck disable=SC2086
$FC $LDFLAGS -I"$top_builddir/fortran" "$top_srcdir/tests/counters/handles.f90" \
    -L"$top_builddir/.libs" -ltallymark -o handles
./handles
