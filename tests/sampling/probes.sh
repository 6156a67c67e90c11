#!/bin/bash
# The USDT probes, as bpftrace sees them in a child of its own through the example script.
. "${top_srcdir:?}/tests/lib.sh"
need bpftrace
grep -q 'define HAVE_SYS_SDT_H' "${top_builddir:?}/config.h" || skip "built without sys/sdt.h"
bpftrace -e 'BEGIN { exit(); }' >/dev/null 2>&1 || skip "bpftrace cannot load programs; it needs root"

# The child has not loaded the library when the probes are attached, so name it.
library=$(realpath "$top_builddir/.libs/libtallymark.so")
sed "s|^usdt:\*|usdt:$library|" "$top_srcdir/examples/region-times.bt" >script.bt
bpftrace -c "$top_builddir/tests/sampling/.libs/traced" script.bt >seen 2>errors || fail "$(<errors)"

expect_text seen '^@calls\[literal\]: 3$'
expect_text seen '^@calls\[by name\]: 3$'
expect_text seen '^@calls\[by handle\]: 1$'
expect_text seen '^@microseconds\[literal\]'
[[ $(grep -c '^@calls' seen) == 3 ]] || fail "other regions were seen: $(<seen)"
