# shellcheck shell=bash
# Runs scenarios of the marker tests' programs, and checks the profile that each leaves.
. "${top_srcdir:?}/tests/lib.sh"
need jq
export TALLYMARK_EVENTS=page-faults TALLYMARK_OUTPUT=$scratch/profile.json
programs=$top_builddir/tests/markers

# scenario PROGRAM NAME: the table goes to ./table.
scenario() {
    echo "scenario: $*"
    rm -f profile.json
    [[ $1 == */* ]] || set -- "$programs/$1" "${@:2}"
    "$@" >output 2>table || fail "exit status $?: $(tail -40 table)"
}

# The sanitizers touch pages of their own.
slack=30
if sanitized; then slack=1e9; fi

# holds CONDITION: as expect_json, with pages(N) for a row that touched and declared N pages.
holds() {
    expect_json profile.json "def faults: .events[\"page-faults\"].value;
        def touched(\$n): faults >= \$n and faults <= \$n * 1.02 + $slack;
        def pages(\$n): touched(\$n) and .flops.value == \$n; $1"
}

# lines_with COUNT PATTERN
lines_with() { [[ $(grep -cE -- "$2" table) == "$1" ]] || fail "not $1 of /$2/ in: $(head -60 table)"; }
