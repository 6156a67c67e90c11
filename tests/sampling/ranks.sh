#!/bin/bash
# Arrays named from Fortran, and samples merged across ranks.
. "${top_srcdir:?}/tests/mpi/lib.sh"
. "$top_srcdir/tests/sampling/lib.sh"
use_mpi openmpi || skip "Open MPI is not installed"
[[ $(getconf PAGESIZE) == 4096 ]] || skip "the arrays are sized for pages of 4 KiB"

read -ra link_flags <<<"${LDFLAGS-}"
"$mpifort" -g "-I$top_builddir/fortran" "$top_srcdir/tests/sampling/ranks.F90" -o ranks \
    "${link_flags[@]}" "${libraries[@]}"
sample page-faults "$mpirun" -n 3 ./ranks

# 2,000 and 500 pages on each of three ranks; the allocator has touched the first page of each.
expect_samples '.job.ranks == 3 and (samples("fill"; "arrays"; "field") | . >= 5997 and . <= 6003) and
    (samples("fill"; "arrays"; "mask") | . >= 1497 and . <= 1503)'
if grep -q 'define HAVE_LIBDW' "$top_builddir/config.h"; then
    line=$(grep -n 'reals = 1.5' "$top_srcdir/tests/sampling/ranks.F90" | cut -d: -f1)
    expect_samples "row(\"fill\").hotspots | (.functions[0].name | startswith(\"fill\")) and
        (.lines[0] | .samples >= 5997 and (.name | endswith(\"ranks.F90:$line\")))"
fi
cat table
