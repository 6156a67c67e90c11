#!/bin/bash
# What `tallymark instrument` costs: run time and compile time over those of the plain build.
# shellcheck source=tests/instrument/lib.sh
source "${top_srcdir:?}/tests/instrument/lib.sh"
need gcc python3

for flags in -O2 '-O3 -march=native'; do
    # shellcheck disable=SC2206
    command=(gcc $flags -shared -fPIC "$here/kernels.c" -lm)
    "${command[@]}" -o plain.so
    quietly tallymark instrument "${command[@]}" -o instrumented.so
    "$top_builddir/tests/instrument/race" "Run time of instrumented code, gcc $flags" ./plain.so ./instrumented.so
done

# The CPU time of a command and its children.
milliseconds() {
    local TIMEFORMAT='%3U + %3S' seconds
    seconds=$({ time "$@"; } 2>&1)
    seconds=${seconds//[.,]/}
    echo $((10#${seconds/+ /+ 10#}))
}

# compile_time TITLE COMMAND...: compares the best of several turns.
compile_time() {
    local title=$1 plain=$((1 << 40)) launched=$((1 << 40)) turn time
    shift
    command -v "$1" >/dev/null || return 0
    for ((turn = 0; turn < 7; turn++)); do
        time=$(milliseconds "$@" -w -c -o out.o)
        plain=$((time < plain ? time : plain))
        time=$(milliseconds tallymark instrument "$@" -w -c -o out.o)
        launched=$((time < launched ? time : launched))
    done
    awk -v title="$title" -v plain=$plain -v launched=$launched \
        'BEGIN { printf "  %-44s %5d ms plain %6.2f times\n", title, plain, launched / plain }'
}

echo "Compile time, in CPU time (target 1.3 times)"
python3 "$here/generate.py" 1 >generated.c
compile_time 'kernels, gcc -O2' gcc -O2 "$here/kernels.c"
compile_time 'kernels, gcc -O3 -march=native' gcc -O3 -march=native "$here/kernels.c"
compile_time 'kernels, gcc -O0 -g' gcc -O0 -g "$here/kernels.c"
compile_time 'kernels, clang -O2' clang -std=c23 -O2 "$here/kernels.c"
compile_time 'generated program, gcc -O2 -g' gcc -O2 -g generated.c
compile_time 'generated program, gcc -O0' gcc -O0 generated.c
