# shellcheck shell=bash
# Sourced by the tests of `tallymark instrument`.
# shellcheck source=tests/lib.sh
source "${top_srcdir:?}/tests/lib.sh"
export here=$top_srcdir/tests/instrument

has_cpu_flag() { grep -qw "$1" /proc/cpuinfo; }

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
