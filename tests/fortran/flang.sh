#!/bin/bash
# A compiler other than the one that built the library.
. "${top_srcdir:?}/tests/fortran/checks.sh"
flang=$(compgen -c flang | sort -V | tail -1) || skip "flang is not installed"
check_fortran "$flang" -O2
