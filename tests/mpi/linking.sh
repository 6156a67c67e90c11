#!/bin/bash
# Every way of getting the library into a program, and every kind of program to get it into.
# shellcheck source=tests/mpi/lib.sh
source "${top_srcdir:?}/tests/mpi/lib.sh"
preload=$top_builddir/.libs/libtallymark-mpi.so
minimal=("${c_flags[@]}" "$sources/minimal.c" "-Wl,--as-needed")
neighbours=("${c_flags[@]}" "$sources/neighbours.c")

# MPI_Init and two barriers, on two ranks.
expect_job() {
    rm -f job.json
    launch job.json -n 2 "$@"
    expect_tables 1
    expect_json job.json '.job.ranks == 2 and .job.complete and .total.mpi_calls == 2 * 3'
}

check() {
    "$mpicc" "${minimal[@]}" -o plain
    "$mpicc" "${minimal[@]}" -o linked "${libraries[@]}"
    expect_job ./linked
    expect_job env LD_PRELOAD="$preload" LD_BIND_NOW=1 ./plain

    # Without a launcher.
    TALLYMARK_OUTPUT=single.json ./linked 2>err
    expect_json single.json '.job.ranks == 1 and .job.complete and .total.mpi_calls == 3'

    local mpi_first now
    mpi_first=$("$mpicc" -show | grep -oE -- ' -[lL][^ ]+' | xargs)
    for now in lazy now; do
        # shellcheck disable=SC2086
        "$mpicc" "${minimal[@]}" -Wl,-z,relro,-z,$now,--no-as-needed $mpi_first "${libraries[@]}" -o late
        expect_job ./late
    done

    "$mpicc" "${minimal[@]}" -shared -fPIC -o module.so
    $CC "${neighbours[@]}" -DLOADER -o loader -ldl
    expect_job env LD_PRELOAD="$preload" ./loader ./module.so

    "$mpicc" "${neighbours[@]}" -DPROFILER -shared -fPIC -o profiler.so
    for order in "$PWD/profiler.so:$preload" "$preload:$PWD/profiler.so"; do
        expect_job env LD_PRELOAD="$order" ./plain
        [[ $(grep -o 'profiler saw' out | wc -l) == 4 ]] || fail "the other profiler missed calls"
    done

    local flags
    read -ra flags <<<"$(sed -n 's/^Libs: [^ ]* //p' "$top_builddir/mpi/tallymark-mpi.pc")"
    "$mpicc" "${minimal[@]}" -DNO_FINALIZE -o aborts "${flags[@]}" "${libraries[@]}"
    expect_status 43 launch aborted.json -n 1 ./aborts

    if [[ -f $top_builddir/.libs/libtallymark-mpi.a ]]; then
        read -ra flags <<<"$(sed -n 's/^Libs.private://p' "$top_builddir"/markers/tallymark.pc)"
        "$mpicc" "${minimal[@]}" -o static -Wl,-Bstatic "${libraries[@]}" -Wl,-Bdynamic \
            "${flags[@]}" -lhwloc -ljansson
        ! ldd static | grep tallymark || fail "it was not linked statically"
        expect_job ./static
        expect_job env LD_PRELOAD="$preload" ./static
    fi
}
for_each_mpi check

LD_PRELOAD=$preload LD_BIND_NOW=1 sh -c 'echo no MPI' >out 2>err
expect_text out '^no MPI$'
expect_no_text err .

$CC "${neighbours[@]}" -DFOREIGN_MPI -shared -fPIC -o libforeign.so
$CC "${neighbours[@]}" -o foreign "$PWD/libforeign.so"
LD_PRELOAD=$preload TALLYMARK_OUTPUT=foreign.json ./foreign >out 2>err
expect_text out '^barrier on world$'
tr -s '\n ' ' ' <err >notes
expect_text notes "libforeign.so has neither Open MPI's nor MPICH's binary interface"
