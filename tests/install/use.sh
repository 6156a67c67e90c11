#!/bin/bash
# Usage: use.sh PREFIX. A newcomer's first hour with an installed tallymark.
prefix=$1
top_builddir=/nonexistent
. "${top_srcdir:?}/tests/lib.sh"
unset LD_LIBRARY_PATH CFLAGS LDFLAGS
export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$prefix/lib/pkgconfig TALLYMARK_OUTPUT=profile.json
export OMP_NUM_THREADS=2
cp -r "$prefix/share/doc/tallymark/examples" .
chmod -R u+w examples

check_triad() {
    "$@" >/dev/null 2>table
    expect_json profile.json 'row("triad") | .calls == 20 and .threads == 2 and .flops.value >= 320e6'
    rm profile.json
}

check_solver() {
    mpirun -n 2 "$1" 20 >/dev/null 2>table || fail "$(cat table)"
    expect_json profile.json '.job.ranks == 2 and (row("solve/halo") | .ranks == 2 and .mpi_calls > 0)'
    rm profile.json
}

# flags PACKAGE shared|static
flags() {
    if [[ $2 == shared ]]; then
        pkg-config --cflags --libs "$1"
    else
        pkg-config --static --cflags --libs "$1" | sed -E 's/-l(tallymark[a-z-]*)/-l:lib\1.a/g'
    fi
}

for kind in shared static; do
    read -ra serial < <(flags tallymark $kind)
    read -ra parallel < <(flags tallymark-mpi $kind)
    cc -O2 -fopenmp examples/triad.c "${serial[@]}" -o triad
    mpif90 -fopenmp examples/cg.F90 "${parallel[@]}" -o cg
    cmake -S examples -B $kind -DCMAKE_PREFIX_PATH="$prefix" \
        -Dtallymark_USE_STATIC_LIBS="$([[ $kind == static ]] && echo ON)" >/dev/null
    MAKEFLAGS='' cmake --build $kind >/dev/null
    for program in ./triad $kind/triad; do check_triad "$program"; done
    for program in ./cg $kind/cg; do check_solver "$program"; done
    nm -u cg $kind/cg >imported
    expect_no_text imported 'tallymark_f_(begin|end)_$'
    readelf -d triad cg $kind/triad $kind/cg >needed
    if [[ $kind == static ]]; then expect_no_text needed libtallymark; else expect_text needed libtallymark; fi
done

if [[ $(uname -m) == x86_64 ]]; then
    for kind in shared static; do
        read -ra serial < <(flags tallymark $kind)
        tallymark instrument cc -O2 -fopenmp examples/triad.c "${serial[@]}" -o counted
        ./counted >/dev/null 2>table
        expect_json profile.json 'row("triad").flops.sources.instrumented.value | near(320e6; 1e-6)'
    done
fi

tallymark run -- true 2>table
expect_json profile.json '.total.seconds.max > 0'

# The library needs no Fortran runtime, and exports only its own names and what it wraps.
readelf -d "$prefix/lib/libtallymark.so" >needed
expect_no_text needed 'gfortran|flang|libmpi|libgomp'
nm -D --defined-only "$prefix/lib/libtallymark.so" | awk '{ print $3 }' |
    { grep -Ev '^(tallymark_|tmk_|GOMP_|ompt_start_tool$|pthread_create$)' || true; } >strangers
[[ ! -s strangers ]] || fail "exported: $(cat strangers)"

for command in $(tallymark --help | awk '/^  [a-z]+  / { print $1 }'); do
    tallymark "$command" --help >help
    expect_text help '^Examples:'
    expect_text "$prefix/share/man/man1/tallymark-$command.1" '^\.SH EXAMPLES'
    expect_text "$prefix/share/man/man1/tallymark.1" "^\.BR tallymark.-$command \(1\),$"
done
[[ -s examples/region-times.bt ]] || fail "the bpftrace example is not installed"

# shellcheck source=packaging/completion.bash
. "$prefix/share/bash-completion/completions/tallymark"
# completes CHOICES WORD...
completes() {
    COMP_WORDS=(tallymark "${@:2}") COMP_CWORD=$(($# - 1))
    _tallymark
    [[ ${COMPREPLY[*]} == "$1" ]] || fail "${*:2} completed to ${COMPREPLY[*]}"
}
completes report rep
completes --version --v
completes --format report --form
completes 'table csv json html' report -f ''
completes rank report -b r
completes 'table csv json' diff --format =
completes json top --format = j
completes caches,roofline run -e caches,roo
completes --output run --events = bytes : uncore --o
completes '' run -e caches ./solver --o
completes '' run -- ./solver -e roo

if command -v modulecmd >/dev/null; then
    MODULEPATH=$prefix/share/modulefiles PKG_CONFIG_PATH='' modulecmd bash load tallymark >loaded
    expect_text loaded "PKG_CONFIG_PATH=.*lib/pkgconfig"
fi
