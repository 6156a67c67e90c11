# shellcheck shell=bash
# Sourced after tests/lib.sh by tests that use the simulated node; skips where it cannot run.
#   simnode MODEL [OPTION=NUMBER]... COMMAND...     (`simnode` alone lists models and options)
simnode() { "${top_builddir:?}/tests/rigs/simnode" "$@"; }

[[ -x $top_builddir/tests/rigs/simnode && $(uname -m) == x86_64 ]] ||
    skip "the simulated node needs an x86-64 host with Zydis"
simnode skx true || exit
