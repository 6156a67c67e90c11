#!/bin/bash
# However the program comes by tallymark, its teams are counted.
. "${top_srcdir:?}/tests/markers/lib.sh"
. "${top_srcdir:?}/tests/markers/teams.sh"
read -ra cc <<<"$CC -O2"
headers=(-D_GNU_SOURCE "-I$top_srcdir" "-I$top_srcdir/markers" "-L$top_builddir/.libs")

"${cc[@]}" "${openmp_source[@]}" -o runtime-first -Wl,--no-as-needed,-z,now,-z,relro -lgomp -ltallymark
check_constructs ./runtime-first

# Every OpenMP function that this calls is one of ours, so the linker drops libgomp.
cat >dropped.c <<'END'
#include "tests/markers/scenario.h"
int main(void)
{
    BEGIN("loop");
#pragma omp parallel num_threads(4)
    work(1000);
    END("loop");
}
END
"${cc[@]}" -fopenmp "${headers[@]}" dropped.c -o dropped -Wl,--as-needed -ltallymark
readelf -d dropped >needed
expect_no_text needed libgomp
scenario ./dropped
holds 'row("loop") | pages(4000)'
TALLYMARK_ENABLE=0 scenario ./dropped

"${cc[@]}" -fopenmp "${headers[@]}" -shared -fPIC "$top_srcdir/tests/markers/guest.c" -o libguest.so -ltallymark
"${cc[@]}" -fopenmp "${headers[@]}" "$top_srcdir/tests/markers/host.c" -o linked -Wl,--no-as-needed "$PWD/libguest.so"
"${cc[@]}" -fopenmp "${headers[@]}" "$top_srcdir/tests/markers/host.c" -o loader
scenario ./linked
holds 'row("guest") | pages(3000) and .calls == 3'
scenario ./loader ./libguest.so
holds 'row("guest") | pages(3000) and .calls == 3'

# A program under a sanitizer, with the ordinary library.
for sanitizer in address thread; do
    "${cc[@]}" -fsanitize=$sanitizer "${headers[@]}" "$top_srcdir/tests/markers/threads.c" -o checked -ltallymark
    scenario "$(command -v setarch)" -R ./checked pool
    holds 'row("outer/pool").flops.value == 5000'
done

# Compiled out, every call is valid C and C++ and needs no library.
for compiler in "$CC -std=c99 -pedantic" "$CXX -x c++"; do
    $compiler -Wall -Wextra -Werror -Wno-unknown-pragmas -DTALLYMARK_DISABLE "-I$top_srcdir/markers" \
        "$top_srcdir/examples/triad.c" -o plain
    scenario ./plain
    [[ ! -s table && ! -e profile.json ]] || fail "a disabled program was measured"
done

# The header suits old standards, and each compiler measures a literal itself.
echo 'int f(void) { return tallymark_begin("literal") + tallymark_end("literal"); }' >literal.c
for compiler in {gcc,clang}' -std='{c99,c23} {g++,clang++}' -x c++ -std='{c++11,c++23}; do
    command -v "${compiler%% *}" >/dev/null || continue
    $compiler -O2 -pedantic -Wall -Wextra -Werror -include "$top_srcdir/markers/tallymark.h" -c literal.c
    nm -u literal.o >needed
    expect_text needed 'tallymark_begin_n$'
    expect_no_text needed 'strlen|tallymark_(begin|end)$'
done
