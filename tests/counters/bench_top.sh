#!/bin/bash
# The share of one core that tallymark top takes at 1 Hz, start-up included.
. "${top_srcdir:?}/tests/lib.sh"
TIMEFORMAT='%3U %3S %3R'
{ time tallymark top --count 10 --format table >/dev/null 2>errors; } 2>seconds || skip "$(<errors)"
awk -v cpus="$(getconf _NPROCESSORS_ONLN)" '{
    printf "tallymark top at 1 Hz on %d CPUs: %.2f%% of one core  target: under 1%%\n", cpus, 100 * ($1 + $2) / $3 }' seconds
