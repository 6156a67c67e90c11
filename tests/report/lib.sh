# shellcheck shell=bash
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"
export HOME=$scratch LC_ALL=C
unset XDG_DATA_HOME
# shellcheck disable=SC2034
peak=$top_srcdir/tests/report/peak.json

# sample KIND FILE [NUMBER]: see sample.c. The job's table goes to FILE.log.
sample() { "$top_builddir/tests/report/sample" "$@" >"$2.log"; }

# refuses PATTERN ARGUMENT...: tallymark exits with 2, prints nothing, and names the cause.
refuses() {
    expect_status 2 tallymark "${@:2}" >refused.out 2>refused.err
    [[ ! -s refused.out ]] || fail "tallymark ${*:2} printed a report"
    expect_text refused.err "$1"
}
