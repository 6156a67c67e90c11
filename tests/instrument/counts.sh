#!/bin/bash
# Counts that follow from arithmetic, as the profile shows them.
# shellcheck source=tests/instrument/lib.sh
source "${top_srcdir:?}/tests/instrument/lib.sh"
need gcc jq

# A region's loads and stores include a few for the stack and for constants.
expect_bytes() {
    expect_json profile.json "row(\"$1\").metrics | (.bytes_read.value - $2, .bytes_written.value - $3) as \$extra |
        if \$extra < 0 or \$extra > 1000 then error else true end"
}

for flags in '-O2 -fno-tree-vectorize' '-O3 -march=native'; do
    # shellcheck disable=SC2206
    build=(gcc $flags -fopenmp "$here/subjects/arithmetic.c" "${markers[@]}")
    "${build[@]}" -o plain
    measure ./plain
    mv output expected
    expect_json profile.json 'row("triad").flops | .sources.instrumented.value == null'
    expect_text profile.json 'tallymark instrument'

    quietly tallymark instrument "${build[@]}" -o counted
    measure ./counted
    cmp expected output
    expect_exact triad '2 * 4096 * 10'
    expect_bytes triad '16 * 4096 * 10' '8 * 4096 * 10'
    expect_exact single '2 * 4096'
    expect_bytes single '8 * 4096' '4 * 4096'
    expect_exact product '2 * 20 * 20 * 20'
    expect_exact team 4096
    expect_json profile.json 'row("single").metrics | .flops_sp.value == 8192 and .flops_dp.value == 0'
    vector=81920
    [[ $flags == -O2* ]] && vector=0
    expect_json profile.json "row(\"triad\").metrics | .flops_dp.value == 81920 and .flops_vector.value == $vector"
    expect_text table 'not DRAM'

    # The team's share of loads depends on which thread takes which chunk; the rest never varies.
    counts='[.regions[] | select(.path != ["team"]) | .flops.value, .bytes.sources.instrumented.value]'
    first=$(jq -c "$counts" profile.json)
    measure ./counted
    expect_json profile.json "$counts == $first"
done

if [[ ${FC-} == *gfortran* ]]; then
    quietly tallymark instrument "$FC" -O2 -fopenmp "$here/subjects/arithmetic.f90" "${markers[@]}" -o counted
    measure ./counted
    expect_exact stencil '4 * 64 * 64'
    expect_exact copy 0
    expect_bytes copy '8 * 66 * 66' '8 * 66 * 66'
fi
