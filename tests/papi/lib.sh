# shellcheck shell=bash
# Sourced after tests/lib.sh by the tests of this folder.

. "${top_srcdir:?}/tests/papi/debian_papi.sh"

# Prints the folder of Debian's PAPI, built with the component and with one that counts by node.
papi_for_tests() {
    need apt-get dpkg-source flock
    debian_papi "$top_srcdir/component/papi/tallymark" --with-components='tallymark infiniband'
}

# build_papi_program NAME [FLAG]...
build_papi_program() {
    $CC -O2 -D_GNU_SOURCE -I"${top_srcdir:?}" -o "$1" "$top_srcdir/tests/papi/$1.c" "${@:2}" -lpapi -ldl
}

# expect_counts CONDITION COMMAND...: an awk condition on the numbers that the command prints.
expect_counts() {
    local counts
    counts=$("${@:2}")
    awk "{ exit !($1) }" <<<"$counts" || fail "${*:2} gave $counts, which is not: $1"
}

# Memory traffic of 64 bytes for each page fault on CPU 0, all in the first of two channels. Other
# processes add to it, so tests can only ask for at least their own.
stand_in_memory() {
    need_cpu_wide_counting
    standin_pmus
    standin_imc 0 0
    standin_imc 1 0 event=0x07
}
