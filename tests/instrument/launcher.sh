#!/bin/bash
# The launcher in the ways that builds use it, and what it does with what it cannot instrument.
# shellcheck source=tests/instrument/lib.sh
source "${top_srcdir:?}/tests/instrument/lib.sh"
need gcc jq
have() { command -v "$1" >/dev/null; }

cat >main.c <<'END'
#include <stdio.h>
#include <tallymark.h>
double work(long n);
int main(int argc, char **argv)
{
    tallymark_begin("work");
    double result = work(1000 * argc);
    tallymark_end("work");
    return printf("%a\n", result) < 0;
}
END
cp "$here/subjects/library.c" 'two words.c'
sources=(main.c 'two words.c')
gcc -O2 "${sources[@]}" "${markers[@]}" -o plain
measure ./plain
mv output expected

works() {
    measure "${1:-./program}"
    cmp expected output
    expect_exact work 2000
    readelf -lW "${1:-./program}" >segments
    expect_text segments 'GNU_STACK .* RW  '
    rm "${1:-./program}"
}

# builds COMPILER OPTION...
builds() {
    quietly tallymark instrument "$@" "${sources[@]}" "${markers[@]}" -o program
    works
}

builds gcc -O0 -g -pipe <&-
builds tallymark instrument gcc -O1
builds gcc -O2 -flto=2 -g
builds gcc -O2 -fPIC -ffunction-sections -Wl,--gc-sections
builds gcc -O2 -fPIC -mtls-dialect=gnu2 -fno-asynchronous-unwind-tables
builds gcc -O2 -mcmodel=medium -masm=intel -save-temps
for linker in gold lld; do
    if have ld.$linker; then builds gcc -O2 -ffunction-sections -Wl,--gc-sections -fuse-ld=$linker; fi
done
for wrapper in mpicc mpicc.mpich; do
    if have $wrapper; then builds $wrapper -O2; fi
done
if have ccache; then CCACHE_DIR=$scratch/ccache builds ccache gcc -O2; fi
if have clang; then
    builds clang -O2 -g -fPIC
    if have mpicc.openmpi; then OMPI_CC=clang builds mpicc.openmpi -O2; fi
fi
if have clang && have ld.lld && have llvm-ar; then
    builds clang -O2 -flto -fuse-ld=lld
    quietly tallymark instrument clang -O2 -flto=thin -I"$top_srcdir/markers" -c "${sources[@]}"
    mkdir 'an [archive]'
    llvm-ar cr 'an [archive]/libwork.a' 'two words.o'
    for linker in lld bfd; do
        quietly tallymark instrument clang -O2 -flto=thin -fuse-ld=$linker main.o -L'an [archive]' -lwork \
            "${markers[@]}" -o program
        works
    done
    builds clang -O2 -flto=thin -fuse-ld=lld
    [[ -z $(find . -name 'tallymark-*') ]] || fail "the links left $(find . -name 'tallymark-*')"
fi

cat >work.f90 <<'END'
real(8) function work(n) bind(c)
    integer(8), value :: n
    integer(8) :: i
    work = 0
    do i = 1, n
        work = work*0.3d0 + 1
    end do
end function
END
for fortran in mpif90 "$(compgen -c flang | head -1)"; do
    have "$fortran" || continue
    quietly tallymark instrument "$fortran" -O2 -g -fPIC -c work.f90
    quietly tallymark instrument gcc -O2 main.c work.o "${markers[@]}" -o program
    works
done

# A gcc that was configured with the path of its assembler pays no heed to -B.
cat >fixed-gcc <<'END'
#!/bin/bash
[[ $1 == '-###' ]] && exec echo 'COLLECT_GCC=gcc Configured with: configure --with-as=/usr/bin/as'
for word; do [[ $word == -B* ]] || words+=("$word"); done
exec gcc "${words[@]}"
END
chmod +x fixed-gcc
builds ./fixed-gcc -O2 -pipe
builds ./fixed-gcc -O2 -flto

# A site's wrapper that adds options for the linker.
printf '#!/bin/sh\nexec gcc -Wl,-rpath,/opt/site/lib "$@"\n' >site-cc
chmod +x site-cc
echo precious >a.out
builds ./site-cc -O2
expect_text a.out precious

# The user's own assembler still does the assembling.
mkdir tools
printf '#!/bin/sh\ntouch %s/used\nexec as "$@"\n' "$scratch" >tools/as
chmod +x tools/as
builds gcc -O2 -Btools/
[[ -e used ]] || fail "-B was passed over"

if have cmake; then
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 4.4)
project(program C)
add_library(work SHARED "two words.c")
add_executable(program main.c)
target_include_directories(program PRIVATE $top_srcdir/markers)
target_link_libraries(program work $top_builddir/.libs/libtallymark.so)
END
    env -u CC cmake -B by-cmake -DCMAKE_C_COMPILER_LAUNCHER='tallymark;instrument' >/dev/null
    quietly env -u MAKEFLAGS cmake --build by-cmake >/dev/null
    works by-cmake/program
fi

# Without libtallymark the program runs as ever, and `tallymark run` can still count it.
alone=(gcc -O2 -g -DTALLYMARK_DISABLE -I"$top_srcdir/markers" "${sources[@]}")
quietly tallymark instrument "${alone[@]}" -static -o program
./program | cmp expected -
quietly tallymark instrument "${alone[@]}" -o program
./program | cmp expected -
measure tallymark run -- ./program
expect_json profile.json '.total.flops.sources.instrumented.value == 2000'
quietly tallymark instrument "${alone[@]}" -o again
cmp program again || fail "two builds differ"

if have gdb; then
    quietly tallymark instrument "${alone[@]}" -O0 -o program
    gdb -nx -q -batch -ex 'break work' -ex run -ex next -ex next -ex next -ex 'print sum' -ex bt ./program >session 2>&1 || true
    if ! grep -q ptrace session; then
        expect_text session '^[$]1 = 1$'
        expect_text session '^#0 +work \(n=1000\)'
        expect_text session '^#1 .* main \(argc=1.*main.c:7'
    fi
fi

# unchanged MESSAGE COMMAND...: the object is the plain one's, and the user is told why.
unchanged() {
    local message=$1
    shift
    "$@" -c -o plain.o
    tallymark instrument "$@" -c -o launched.o 2>messages
    expect_text messages "$message"
    cmp plain.o launched.o
}
printf '.globl f\n.type f,@function\nf: stc\nret\n.size f,.-f\n' >by_hand.s
unchanged 'compiled unchanged, as it is written in assembly' gcc by_hand.s
echo 'double f(double x) { return x * x; }' >narrow.c
unchanged 'not 64-bit' gcc -m32 narrow.c
echo 'void f(void) { __asm__("jmp .+3; .byte 0"); }' >jumps.c
unchanged 'jumps.c: f is compiled unchanged, as its inline assembly' gcc jumps.c
echo 'void f(void) { __asm__("jmp 1f; 0: .quad 1; 1: mov 0b(%rip), %rax"); }' >data.c
unchanged 'data among its code' gcc data.c
cat >other-cc <<'END'
#!/bin/sh
[ "$1" = '-###' ] || exec gcc "$@"
END
chmod +x other-cc
unchanged 'neither GCC nor Clang' ./other-cc jumps.c

printf '%s\n' '__asm__(".globl f; .type f,@function; f: stc; ret; .size f,.-f");' >outside.c
unchanged 'f is compiled unchanged, as it is written in assembly' gcc outside.c
if have clang; then
    unchanged 'f is compiled unchanged, as it is written in assembly' clang -fno-integrated-as outside.c
fi

# Errors are the compiler's and the assembler's own.
echo 'void f(void) { __asm__("nonsense"); }' >wrong.c
expect_status 1 tallymark instrument gcc -c wrong.c 2>messages
expect_text messages '^wrong.c:1: Error: no such instruction'
expect_no_text messages tallymark
expect_status 2 tallymark instrument 2>messages
expect_text messages 'name a compiler'
expect_status 127 tallymark instrument no-such-cc -c main.c 2>messages
expect_text messages 'no program no-such-cc'
expect_status 2 tallymark instrument gcc --target=aarch64-linux-gnu -c main.c 2>messages
expect_text messages 'only x86-64'

# An installation works wherever it is moved.
relative=$(sed 's/.*"\(.*\)"/\1/' "$top_builddir/tools/instrument/paths.h")
mkdir -p moved/prefix/bin "moved/prefix/bin/$relative"
cp "$top_builddir/tools/tallymark" moved/prefix/bin
expect_status 2 moved/prefix/bin/tallymark instrument gcc -c main.c 2>messages
expect_text messages 'assembler is missing'
cp "$top_builddir/tools/instrument/as" "moved/prefix/bin/$relative"
PATH=$scratch/moved/prefix/bin:$PATH builds gcc -O2
