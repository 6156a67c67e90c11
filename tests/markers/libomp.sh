#!/bin/bash
. "${top_srcdir:?}/tests/markers/lib.sh"
. "${top_srcdir:?}/tests/markers/teams.sh"
need clang

clang -std=c23 -O2 "${openmp_source[@]}" -o openmp -ltallymark
check_teams ./openmp
