#!/bin/bash
# TALLYMARK_SAMPLE=memory on the simulated node: the set-up of PEBS and IBS, and their records.
. "${top_srcdir:?}/tests/lib.sh"
. "$top_srcdir/tests/rigs/node.sh"
. "$top_srcdir/tests/sampling/lib.sh"

for node in snb hsx skx icx spr gnr srf adl mtl lnl 'zen4 paranoid=1' 'zen3 capable=1' 'zen5 ibs-filter=1'; do
    # shellcheck disable=SC2086
    TALLYMARK_EVENTS=none sample memory simnode $node "$sampled" precise
    expect_samples 'row("gather").hotspots | .samples == 90 and
        [.arrays[] | [.name, .samples, .mean_latency]] == [["far", 80, 350], ["near", 10, 100]] and
        [.levels[] | [.name, .samples]] == [["DRAM", 90]]'
    expect_samples '.sampling.lost == 0 and (.notes // [] | all(test("sampl") | not))'
done
expect_text table 'far .*350'

sample memory simnode zen4 "$sampled" precise
expect_samples '.notes | any(test("No samples of memory.*perf_event_paranoid=1"))'
sample memory simnode zen4 paranoid=1 "$sampled" undescribed
expect_samples '.notes | any(test("needs Linux 6.1"))'
sample memory simnode spr no-pmu=1 "$sampled" precise
expect_samples '.notes | any(test("No samples of memory.*PEBS"))'
TALLYMARK_EVENTS=none sample memory simnode skx taken=4 "$sampled" precise
expect_samples '.notes | any(test("had a counter for only part of the time"))'

TALLYMARK_EVENTS=none sample cpu/mem-stores/pp simnode icx "$sampled" precise
expect_samples 'samples("gather"; "arrays"; "near") == 14 and samples("gather"; "levels"; "beyond L1") == 14'

TALLYMARK_EVENTS=none sample memory simnode icx "$sampled" scatter
expect_samples 'samples("scatter"; "arrays"; "far") == 130000 and samples("scatter"; "functions"; "[other]") == 30000'
