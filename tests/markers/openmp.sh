#!/bin/bash
. "${top_srcdir:?}/tests/markers/lib.sh"
. "${top_srcdir:?}/tests/markers/teams.sh"

# shellcheck disable=SC2086
$CC $CFLAGS "${openmp_source[@]}" -o openmp -ltallymark
check_teams ./openmp
