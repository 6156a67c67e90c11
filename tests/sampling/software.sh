#!/bin/bash
# shellcheck disable=SC2016
# Sampling on the real kernel: cpu-clock for functions and lines, page faults for addresses.
. "${top_srcdir:?}/tests/lib.sh"
. "$top_srcdir/tests/sampling/lib.sh"

sample cpu-clock "$sampled" time
if grep -q 'No samples of' table; then skip "$(grep -A2 'No samples of' table)"; fi
# 150 and 50 ms of CPU time. A busy host may hold the guest's timer back, so allow for fewer.
expect_samples 'row("up").hotspots | .samples > 50 and .samples < 300 and
    (.functions[0] | .name == "count_up" and .share > 0.8)'
expect_samples 'row("down").hotspots | .samples > 15 and .functions[0].name == "count_down"'
expect_samples 'samples("up"; "functions"; "count_down") + samples("down"; "functions"; "count_up") == 0'
expect_samples '(row("asleep").hotspots.samples // 0) < 3'
expect_samples '.sampling | .event == "cpu-clock" and .lost == 0'
expect_text table count_up

# Checkpoints report the samples too, and must neither lose nor double any.
TALLYMARK_CHECKPOINT=1ms sample ' Page-Faults ' "$sampled" arrays
expect_samples 'samples("first"; "arrays"; "a") == 1000 and samples("second"; "arrays"; "a") == 0'
expect_samples 'samples("second"; "arrays"; "b, \"the\" <second>") == 1000'
expect_samples 'samples("renamed"; "arrays"; "a") == 150 and samples("renamed"; "arrays"; "middle") == 200'
expect_samples 'samples("renamed"; "arrays"; "[anonymous]") >= 50'
expect_samples 'samples("unnamed"; "arrays"; "[anonymous]") | . >= 1000 and . < 1010'
expect_samples 'samples("file"; "arrays"; "[field.dat]") == 20'
if grep -q 'define HAVE_LIBDW' "$top_builddir/config.h"; then
    line=$(grep -n 'the line that touches' "$top_srcdir/tests/sampling/sampled.c" | cut -d: -f1)
    expect_samples 'samples("first"; "functions"; "touch") == 1000'
    expect_samples "row(\"first\").hotspots.lines[0] | .samples == 1000 and (.name | endswith(\"sampled.c:$line\"))"

    # The program is rebuilt while it runs.
    cp "$sampled" rebuilt
    exec 7<rebuilt
    rm rebuilt
    sample page-faults /proc/self/fd/7 arrays
    expect_samples 'samples("first"; "functions"; "touch") == 1000'
    expect_samples "row(\"first\").hotspots.lines[0].name | endswith(\"sampled.c:$line\")"
fi

TALLYMARK_SAMPLE_PERIOD=10 sample page-faults "$sampled" arrays
expect_samples 'samples("unnamed"; "arrays"; "[anonymous]") | . >= 99 and . <= 101'

sample page-faults "$sampled" threads
expect_samples 'samples("team"; "arrays"; "grid") == 1500 and samples("short-lived"; "arrays"; "grid") == 200'
expect_samples '[.regions[].path[-1]] | index("child") == null'

# Every fault is a sample, or is reported as lost. ASan's spare stacks would look like growth.
export ASAN_OPTIONS=detect_stack_use_after_return=0
sample page-faults "$sampled" flood
expect_samples 'samples("flood"; "arrays"; "pages") as $seen | $seen > 20000 and $seen <= 100000 and
    $seen + .sampling.lost >= 100000'
sample page-faults "$sampled" stalled
expect_samples '.sampling.lost > 80000 and
    (samples("flood"; "arrays"; "pages") + .sampling.lost | . >= 100000 and . < 101000)'
expect_text table '[0-9]{5} lost'

sample page-faults "$sampled" closing
expect_samples 'samples("after"; "arrays"; "pages") == 10'

sanitized || sample page-faults timeout 20 "$sampled" exit

sample page-fualts "$sampled" arrays
expect_text table 'No samples of page-fualts'
expect_samples 'row("first").calls == 1000 and .sampling == null'
TALLYMARK_SAMPLE_PERIOD=1k sample page-faults "$sampled" arrays
expect_samples '.notes | any(test("TALLYMARK_SAMPLE_PERIOD is \"1k\""))'
