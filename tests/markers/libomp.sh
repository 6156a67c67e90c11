#!/bin/bash
. "${top_srcdir:?}/tests/markers/lib.sh"
. "${top_srcdir:?}/tests/markers/teams.sh"
need clang

clang -O2 "${openmp_source[@]}" -o openmp -ltallymark
check_teams ./openmp
