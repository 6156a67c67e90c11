# shellcheck shell=bash disable=SC2016
# Compares a profile of tests/rigs/workload with what the program says that it did.

# expect_figures CONDITION: on profile.json, with $known from known.json. A figure `is` an amount
# when it equals it, or is marked as scaled and lies within 1%; `exactly` also allows no mark.
expect_figures() {
    expect_json profile.json "$(<known.json)"' as $known |
        def marked($mark): .marks // [] | index($mark) != null;
        def is($amount): .value == $amount or (marked("scaled") and (.value | near($amount; 0.01)));
        def exactly($amount): .value == $amount and (.marks // []) == [];
        def missing($why): .value == null and (.reason | test($why));
        def sound_bytes($line):
            (row("loads").bytes | .source == "core-estimate" and marked("estimate") and
                is($line * $known.load_lines)) and
            (row("triad").bytes | .value / $line / $known.triad_lines | . > 0.25 and . < 1.01);
        '"$1"
}

# measure SCENARIO EVENTS MODEL [OPTION]...
measure() {
    echo "$*"
    TALLYMARK_EVENTS=$2 TALLYMARK_OUTPUT=profile.json \
        simnode "${@:3}" "${top_builddir:?}/tests/rigs/workload" "$1" >known.json 2>table ||
        fail "$*: $(<table)"
}
