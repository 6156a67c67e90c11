#!/bin/bash
. "${top_srcdir:?}/tests/fortran/checks.sh"
read -ra compiler <<<"$FC $LDFLAGS"
check_fortran "${compiler[@]}"
