#!/bin/bash
# The demo, with declared and with instrumented work, against the arithmetic of its loops.
. "${top_srcdir:?}/tests/lib.sh"
need jq mpirun
export TALLYMARK_OUTPUT=profile.json OMP_NUM_THREADS=2

# check_solver PROGRAM SOURCE TOLERANCE
check_solver() {
    "$MAKE" -s -C "$top_builddir" "examples/$1"
    mpirun -n 3 "$top_builddir/examples/$1" 200 >output 2>table || fail "$(cat output table)"
    local iterations points=40000 rule region calls flops
    iterations=$(sed -n 's/^iterations: \([0-9]*\),.*/\1/p' output)
    expect_json profile.json '.job.ranks == 3 and .job.complete'
    for rule in "stencil $iterations 5" "dot $((2 * iterations + 1)) 2" "update $((3 * iterations - 1)) 3"; do
        read -r region calls flops <<<"$rule"
        expect_json profile.json "row(\"solve/$region\") | .calls == 3 * $calls and .ranks == 3 and
            (.flops.sources.\"$2\".value | near($calls * $flops * $points; $3))"
    done
    [[ $(grep -c stencil table) -ge 1 && $(grep -c '^Profile: ' table) == 1 ]] || fail "$(cat table)"
}

check_solver cg declared 0
# Adding up the threads' sums takes a few more operations.
if tallymark instrument --help >/dev/null 2>&1 && [[ $(uname -m) == x86_64 ]]; then
    check_solver cg-instrumented instrumented 0.001
fi
