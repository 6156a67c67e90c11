#!/bin/bash
# The USDT probes, as bpftrace sees them in our own program through the example script.
. "${top_srcdir:?}/tests/lib.sh"
need bpftrace
grep -q 'define HAVE_SYS_SDT_H' "${top_builddir:?}/config.h" || skip "built without sys/sdt.h"
bpftrace -e 'BEGIN { exit(); }' >/dev/null 2>&1 || skip "bpftrace cannot load programs; it needs root"

mkfifo input
"$top_builddir/tests/sampling/traced" <input >output 2>table &
program=$!
exec 3>input
await grep -q ready output

# bpftrace prints only once every probe is attached, and ends with the program.
cat "$top_srcdir/examples/region-times.bt" - >script.bt <<<'BEGIN { printf("attached\n"); }'
bpftrace -B line -p "$program" script.bt >seen 3>&- &
tracer=$!
await grep -q attached seen
exec 3>&-
wait "$program"
wait "$tracer"

expect_text seen '^@calls\[literal\]: 3$'
expect_text seen '^@calls\[by name\]: 3$'
expect_text seen '^@calls\[by handle\]: 1$'
expect_text seen '^@microseconds\[literal\]'
[[ $(grep -c '^@calls' seen) == 3 ]] || fail "other regions were seen: $(<seen)"
