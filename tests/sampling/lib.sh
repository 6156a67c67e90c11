# shellcheck shell=bash disable=SC2016,SC2034
sampled=${top_builddir:?}/tests/sampling/sampled
export TALLYMARK_CHECKPOINT=0 # one takes memory and descriptors, at a time of its choosing

# sample EVENT COMMAND...: leaves profile.json, and the table in `table`.
sample() {
    TALLYMARK_SAMPLE=$1 TALLYMARK_OUTPUT=profile.json "${@:2}" 2>table || fail "$*: $(<table)"
}

# A condition on that profile, with samples(REGION; LIST; NAME).
expect_samples() {
    expect_json profile.json 'def samples($region; $list; $name):
        [row($region).hotspots[$list][]? | select(.name == $name).samples] | add // 0;'"$1"
}
