#!/bin/bash
# tallymark info and list, and users' group files, on this machine.
. "${top_srcdir:?}/tests/lib.sh"
export XDG_CONFIG_HOME=$scratch/config COLUMNS=400

tallymark info >info.txt
expect_text info.txt '^ +Time and calls +yes'
expect_text info.txt "^Topology .* $(getconf _NPROCESSORS_ONLN) CPU"
expect_status 2 tallymark info extra 2>errors
tallymark info --save recorded >/dev/null
[[ -d recorded/sys ]] || fail "nothing was recorded"

tallymark list >list.txt
for group in roofline flops flops_dp flops_sp memory caches branches clock; do
    expect_text list.txt "^  $group "
done
tallymark list FAULTS >faults.txt
expect_text faults.txt minor-faults
expect_no_text faults.txt roofline
expect_status 1 tallymark list no-such-word 2>errors

grep -q 'Software events *yes' info.txt || skip "perf_event_open is refused"
mkdir -p config/tallymark/groups
printf 'group Mine touched rate\r\nmetric touched software\r\n  unit KiB\r\n  term 4 page-faults\r\n' \
    >config/tallymark/groups/mine.groups
printf 'metric rate software\n  ratio touched seconds 0.5\n' >rate.txt
printf 'metric broken\n  term four page-faults\n' >broken.groups
mkfifo fifo.groups
TALLYMARK_GROUPS=rate.txt:$scratch:absent tallymark list MINE >mine.txt 2>errors
expect_text mine.txt '= 4 \* page-faults'
expect_text mine.txt '= 0.5 \* touched / seconds'
expect_no_text mine.txt n/a
expect_text errors 'broken.groups:2: write term WEIGHT EVENT'
expect_text errors 'fifo.groups is not a regular file'
expect_text errors 'absent: No such file'

# A user's definition comes before the built-in one, and ratios that chase each other end.
printf 'metric cycles hardware\n term 2.5 task-clock\nmetric a\n ratio b a\nmetric b\n ratio a b\n' >own
TALLYMARK_GROUPS=own tallymark list cycles >cycles.txt
expect_text cycles.txt '= 2.5 \* task-clock'
TALLYMARK_GROUPS=own tallymark list a >circle.txt
expect_text circle.txt 'n/a: no group file defines'
