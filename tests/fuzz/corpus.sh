#!/bin/bash
# Every parser's seeds and past findings, then a short seeded round of new inputs.
. "${top_srcdir:?}/tests/lib.sh"
need clang
sanitized && skip "the harnesses bring their own sanitizers"

for harness in "$top_srcdir"/tests/fuzz/*.c; do
    name=$(basename "$harness" .c)
    "$MAKE" -s -C "$top_builddir" "tests/fuzz/$name.fuzzer"
    mkdir "$name"
    "$top_builddir/tests/fuzz/$name.fuzzer" -seed=1 -runs=2000 -max_total_time=3 "$name" \
        "$top_srcdir/tests/fuzz/corpus/$name" >log 2>&1 || fail "$name: $(tail -40 log)"
    expect_text log '^Done [0-9]+ runs'
done
