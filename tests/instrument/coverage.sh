#!/bin/bash
# Libraries share their program's counts, and time in one that is not instrumented is owned up to.
# shellcheck source=tests/instrument/lib.sh
source "${top_srcdir:?}/tests/instrument/lib.sh"
need gcc jq

library=(gcc -O2 -shared -fPIC "$here/subjects/library.c")
caller=(gcc -O2 "$here/subjects/caller.c" -Lplain -lwork -lm "${markers[@]}")
mkdir plain counted
"${library[@]}" -o plain/libwork.so
quietly tallymark instrument "${library[@]}" -o counted/libwork.so
"${caller[@]}" -o plain/caller
quietly tallymark instrument "${caller[@]}" -o counted/caller
n=3000000

measure env "LD_LIBRARY_PATH=counted:$LD_LIBRARY_PATH" counted/caller
for region in direct tail 'own pointer' callback/within afterwards; do expect_exact "$region" "2 * $n"; done
for region in half callback; do expect_exact $region "4 * $n"; done
expect_exact many "2 * $n / 30"
expect_lower_bound sines '.value == 0'
expect_exact 'one sine' "20 * $n"
expect_lower_bound x87 '.coverage == null'

quietly tallymark instrument "${caller[@]}" -O0 -fcf-protection -o counted/unoptimised
measure env "LD_LIBRARY_PATH=counted:$LD_LIBRARY_PATH" counted/unoptimised
expect_exact 'own pointer' "2 * $n"

measure env "LD_LIBRARY_PATH=plain:$LD_LIBRARY_PATH" counted/caller
for region in 'own pointer' callback/within afterwards; do expect_exact "$region" "2 * $n"; done
expect_lower_bound direct '.value == 0 and .coverage < 0.9'
expect_lower_bound half ".value == 2 * $n and .coverage > 0.01 and .coverage < 0.99"
expect_lower_bound callback ".value == 2 * $n"
expect_lower_bound stalled '.value == 0 and .coverage < 0.5'
expect_json profile.json 'row("brief calls, then work").flops.sources.instrumented | .marks == null or .coverage > 0.5'
for region in tail many 'many, then a long one'; do expect_lower_bound "$region" '.value == 0'; done

# Only the library counts, so nothing is known of the code around the markers.
measure env "LD_LIBRARY_PATH=counted:$LD_LIBRARY_PATH" plain/caller
expect_lower_bound half ".value == 2 * $n and .coverage == null"
expect_lower_bound afterwards '.value == 0'

gcc "$here/subjects/loader.c" "${markers[@]}" -ldl -o plain/loader
measure plain/loader counted/libwork.so
expect_json profile.json 'row("late").flops.sources.instrumented.value == null'
expect_text profile.json TALLYMARK_INSTRUMENTED=1
measure env TALLYMARK_INSTRUMENTED=1 plain/loader counted/libwork.so
expect_lower_bound late '.value == 4000'

quietly tallymark instrument gcc -O2 -no-pie -fno-pie "$here/subjects/loader.c" "${markers[@]}" -ldl -o counted/loader
measure counted/loader counted/libwork.so
expect_exact late 4000
measure counted/loader plain/libwork.so
expect_lower_bound late '.value == 0'

compilers=(gcc)
if echo 'int main(void) {}' | clang -fopenmp -x c - 2>/dev/null; then compilers+=(clang); fi
for compiler in "${compilers[@]}"; do
    teams=("$compiler" -O2 -fopenmp "$here/subjects/teams.c")
    quietly tallymark instrument "${teams[@]}" -I"$top_srcdir/markers" -DKERNEL -c -o kernel.o
    quietly tallymark instrument "${teams[@]}" kernel.o "${markers[@]}" -o counted/teams
    measure counted/teams
    expect_exact teams '3 * 16 * 400000'
    expect_exact teams/within '3 * 3 * 400000'
    "${teams[@]}" kernel.o "${markers[@]}" -o plain/teams
    measure plain/teams
    expect_lower_bound teams '.value == 3 * 16 * 400000'
    expect_exact teams/within '3 * 3 * 400000'
done
