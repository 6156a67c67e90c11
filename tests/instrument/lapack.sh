#!/bin/bash
# Debian's reference BLAS, built through the launcher, passes its own tests with counting on.
# `lapack.sh all` does the same for every precision and for LAPACK, and takes several minutes.
# shellcheck source=tests/instrument/lib.sh
source "${top_srcdir:?}/tests/instrument/lib.sh"
source "$top_srcdir/tests/debian_source.sh"
need gfortran gcc make apt-get dpkg-source
! sanitized || skip "libtallymark needs the sanitizers, which this build leaves out"
unset MAKEFLAGS MAKELEVEL CFLAGS LDFLAGS

package=$(debian_source lapack)
dpkg-source --no-check --no-copy -x "$package" lapack >/dev/null
cd lapack
cat >make.inc <<END
CC = tallymark instrument gcc
FC = tallymark instrument gfortran
CFLAGS = -O2
FFLAGS = ${LAPACK_FFLAGS:--O2} -frecursive
FFLAGS_DRV = \$(FFLAGS)
FFLAGS_NOOPT = -O0 -frecursive
LDFLAGS = -L$top_builddir/.libs -Wl,--no-as-needed -ltallymark $scratch/start.o
AR = ar
ARFLAGS = cr
RANLIB = ranlib
TIMER = INT_CPU_TIME
BLASLIB = \$(TOPSRCDIR)/librefblas.a
LAPACKLIB = \$(TOPSRCDIR)/liblapack.a
TMGLIB = \$(TOPSRCDIR)/libtmglib.a
END
# Opens a region in each test program, so that the counting is attached.
gcc -c -I"$top_srcdir/markers" -x c -o "$scratch/start.o" - <<'END'
#include <tallymark.h>
__attribute__((constructor)) static void begin(void) { tallymark_begin("tests"); }
__attribute__((destructor)) static void end(void) { tallymark_end("tests"); }
END

if [[ ${1-} == all ]]; then
    quietly make -s blaslib lapacklib tmglib
    ulimit -s unlimited
    quietly make -s blas_testing >/dev/null
    quietly make -s -C TESTING >/dev/null
    sed -i '/^tallymark: /,/^Profile: /d' TESTING/*.out # the summary cannot read our tables
    python3 lapack_testing.py -s | tee summary
    expect_text summary 'ALL PRECISIONS\s+[0-9]{7}\s+0\s+\(0.000%\)\s+0\s'
    expect_no_text <(cat BLAS/TESTING/*.out) 'FAIL|SUSPECT|FATAL'
    exit
fi

quietly make -s -C BLAS/SRC double
quietly make -s -C BLAS/TESTING double
cd BLAS/TESTING
TALLYMARK_OUTPUT=1.json ./xblat1d >dblat1.out 2>table
TALLYMARK_OUTPUT=2.json ./xblat2d <dblat2.in 2>table
TALLYMARK_OUTPUT=3.json ./xblat3d <dblat3.in 2>table
for level in 1 2 3; do
    expect_text dblat$level.out PASS
    expect_no_text dblat$level.out 'FAIL|SUSPECT|FATAL'
    expect_json $level.json '.total.flops.value > 1000'
done

# With alpha 2 and beta 3, the reference DGEMM does 2mnk operations, and mn + nk to scale C and B.
cat >product.c <<'END'
#include <stdlib.h>
#include <tallymark.h>
void dgemm_(const char *, const char *, int *, int *, int *, double *, double *, int *, double *, int *,
            double *, double *, int *, long, long);
int main(void)
{
    int m = 50, n = 60, k = 70;
    double alpha = 2, beta = 3, *a = calloc(m * k, 8), *b = calloc(k * n, 8), *c = calloc(m * n, 8);
    for (int i = 0; i < k * n; i++)
        b[i] = 1;
    tallymark_begin("dgemm");
    dgemm_("N", "N", &m, &n, &k, &alpha, a, &m, b, &k, &beta, c, &m, 1L, 1L);
    return tallymark_end("dgemm");
}
END
quietly tallymark instrument gcc -std=c23 -w -O2 -I"$top_srcdir/markers" product.c ../../librefblas.a \
    -L"$top_builddir/.libs" -ltallymark -lgfortran -o product
TALLYMARK_OUTPUT=product.json ./product 2>table
expect_json product.json 'row("dgemm").flops | .value == 2 * 50 * 60 * 70 + 50 * 60 + 60 * 70 and (.marks // []) == []'
