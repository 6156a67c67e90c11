# shellcheck shell=bash
# Sourced after tests/lib.sh: how the adapters' test programs are compiled.
# shellcheck disable=SC2034
here=${top_srcdir:?}/tests/adapters
adapters=$top_srcdir/markers/adapters
# shellcheck disable=SC2206,SC2034
{
    c=($CC $CFLAGS -Wall -Wextra -Werror -D_GNU_SOURCE "-I$top_srcdir")
    cxx=($CXX $CFLAGS -Wall -Wextra -Werror "-I$top_srcdir/markers" "-I$adapters")
    fortran=($FC $CFLAGS)
    with_tallymark=("-L${top_builddir:?}/.libs" -ltallymark $LDFLAGS)
}

# Lays the Python package out as `make install` does, and puts it on the module path.
use_python_module() {
    local module=$top_builddir/markers/adapters/python/.libs/_markers.abi3.so
    need python3
    [[ -e $module ]] || skip "the Python module was not built"
    mkdir tallymark
    cp "$adapters"/python/tallymark/__init__.py "$module" tallymark
    export PYTHONPATH=$PWD PYTHONDONTWRITEBYTECODE=1
}

# What likwid.c and likwid.f90 must give, with page-faults as the event.
expect_likwid_regions() {
    expect_json "$1" 'row("sweep") | .calls == 4 and .events["page-faults"].value > 0'
    expect_json "$1" 'row("sweep/two words").calls == 4 and row("again").calls == 1'
}
