# shellcheck shell=bash
# check_fortran COMPILER [FLAG]...: builds the module from its source, as a user with that compiler would.
. "${top_srcdir:?}/tests/markers/lib.sh"
export TALLYMARK_EVENTS=none

check_fortran() {
    local module=$top_srcdir/fortran/tallymark.F90 here=$top_srcdir/tests/fortran
    local library=("-L$top_builddir/.libs" -ltallymark)
    "$@" -c "$module"
    "$@" "$here/api.f90" "$top_builddir/libtallymark-fortran.a" "${library[@]}" -o api
    scenario ./api
    diff - output <<'END'
end 0
unmatched T no region of that name is open on this thread
blank T
read 2 15 150
thread 15
metric 150
END
    holds 'row("padded name") | .calls == 2 and .flops.value == 15 and .bytes.value == 150'
    holds '[.regions[] | select(.path[0] == "lengths" and .path[1]) | [.path[1], .calls]] ==
        [range(1; 71) | ["x" * ., 71]]'
    expect_json middle.json 'row("padded name").calls == 2'
    lines_with 3 '^tallymark: '

    for archive in "" "$top_builddir/libtallymark-fortran.a"; do
        "$@" "$here/fixed.f" ${archive:+"$archive"} "${library[@]}" -o fixed
        scenario ./fixed
        holds 'row("SWEEP") | .calls == 2 and .flops.value == 3'
    done

    "$@" -w -DTALLYMARK_DISABLE "$module" "$here/api.f90" -o disabled
    scenario ./disabled
    [[ ! -s table && ! -e profile.json ]] || fail "a disabled program was measured"
}
