# shellcheck shell=bash
# Sourced by the tests of `tallymark instrument`.
# shellcheck source=tests/lib.sh
source "${top_srcdir:?}/tests/lib.sh"
export here=$top_srcdir/tests/instrument

# quietly COMMAND...: it must succeed, and leave nothing uninstrumented.
quietly() {
    "$@" 2>messages || fail "$*: $(cat messages)"
    expect_no_text messages 'tallymark instrument'
}

# against_oracle COMPILER ARGUMENT...: builds a subject both ways and has the oracle compare them.
against_oracle() {
    local link=(-shared '-Wl,--no-relax,-Bsymbolic,-z,now' '-Wl,--defsym,text_start=ADDR(.text)'
        '-Wl,--defsym,text_end=ADDR(.text)+SIZEOF(.text)' -lm)
    "$@" -w "${link[@]}" -o plain.so
    quietly tallymark instrument "$@" -w "${link[@]}" -o instrumented.so
    echo -n "$*: "
    "$top_builddir/tests/instrument/oracle" ./plain.so ./instrumented.so || fail "$*"
}

# What a program needs to use the markers from the build tree.
markers=("-I$top_srcdir/markers" "-I$top_builddir/fortran" "-L$top_builddir/.libs" -ltallymark)
export markers
# The sanitizers check the library and the tools. In the subjects they would change the counts.
preload=
if sanitized; then preload=$(gcc -print-file-name=libasan.so); fi

# measure COMMAND...: leaves its profile in profile.json and its table in table.
measure() {
    rm -f profile.json
    LD_PRELOAD=$preload TALLYMARK_OUTPUT=profile.json "$@" >output 2>table || fail "$*: $(cat table)"
}

# expect_exact REGION FLOPS
expect_exact() {
    expect_json profile.json "row(\"$1\").flops.sources.instrumented | .value == $2 and .marks == null"
}

# expect_lower_bound REGION CONDITION
expect_lower_bound() {
    expect_json profile.json "row(\"$1\").flops.sources.instrumented | .marks == [\"lower-bound\"] and ($2)"
}
