#!/bin/bash
# Generated programs, plain against instrumented. `differential.sh FIRST LAST` tries other seeds.
# shellcheck source=tests/instrument/lib.sh
source "${top_srcdir:?}/tests/instrument/lib.sh"
need gcc python3

settings=('gcc -O2' 'gcc -O3 -march=native -g' 'gcc -O0 -g' 'gcc -Os -fcf-protection'
    'gcc -Ofast -march=native -mprefer-vector-width=512 -funroll-loops'
    'gcc -O1 -fno-omit-frame-pointer -mtune=k8 -fstack-protector-all -pipe')
if command -v clang >/dev/null; then
    settings+=('clang -O2 -g' 'clang -O3 -ffast-math -march=native' 'clang -Os')
fi
for ((seed = ${1:-1}; seed <= ${2:-9}; seed++)); do
    python3 "$here/generate.py" $seed >"seed$seed.c"
    # shellcheck disable=SC2086
    against_oracle ${settings[seed % ${#settings[@]}]} -fPIC "seed$seed.c"
done
