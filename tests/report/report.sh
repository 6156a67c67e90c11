#!/bin/bash
# tallymark report, on a profile whose figures follow from the table in sample.c.
# shellcheck source=tests/report/lib.sh
. "${top_srcdir:?}/tests/report/lib.sh"
sample solver s.json

tallymark report s.json >table
cmp table s.json.log || fail "the report is not the table that the job printed"
tallymark report s.json --format JSON | cmp - s.json || fail "loading and saving changed the profile"
tallymark report - <s.json | cmp - table
expect_text table 'Parallel efficiency 75% = load balance 100% x communication 75%'
expect_no_text table energy_package
jq '.job.events = "roofline,page-faults,energy"' s.json | tallymark report - >table
expect_text table energy_package
tallymark report s.json --all >table

# Eight threads do 20 GFLOP and move 48 GB each; the ranks take 3.4, 3.6, 3.8 and 4 s.
expect_text table '^    stencil +400 +4.000 +40.0% +3.700 +8% +0% +40.00 +96.00 +0.417$'
expect_text table 'hardware +uncore'
expect_text table '^  stray ! +0 +n/a'
expect_text table 'Too short.*: tiny$'
expect_text table '600 i 3/4 ranks'
expect_text table 'n/a for cycles: no counter was free'
expect_text table '75.0%  u_old +\(latency 300 cycles\)'
expect_text table '400 samples, 8 lost'
[[ $(grep -c cylces table) == 1 ]] || fail "four ranks' note is not shown once"
expect_json s.json '.format == "tallymark-profile" and .version == 1 and .job.nodes == 2 and .job.complete
    and [.regions[].path[-1]] == ["setup", "step", "stencil", "dense", "halo", "tiny", "stray"]
    and (row("step/stencil") | .seconds == {min: 3.4, mean: 3.7, max: 4} and .flops.value == 160e9
        and .slowest == {rank: 3, node: "node10"} and .busiest.rank == 3
        and .efficiency.load_balance == 0.925 and .hotspots.functions[0].share == 0.95)
    and (row("step/halo") | .mpi_seconds.mean == 2.4 and .mpi_calls == 9600 and .mpi_bytes == 9.6e6
        and .efficiency == {load_balance: 1, communication: 0.2, parallel: 0.2})
    and row("step").exclusive == {seconds: 0.3, flops: 0, bytes: 64e9}
    and .total.metrics.efficiency.value == 800 / 1600
    and (row("stray") | .seconds.max == null and .flops.value == null and (.flops.reason | length > 0))'

for width in 80 100 120; do
    widest=$(tallymark report s.json --all --peak "$peak" --width $width | wc -L)
    ((widest <= width)) || fail "a table for $width columns has $widest"
done

# Each kind of part adds up to the job.
for parts in thread:8 rank:4 node:2 socket:4; do
    tallymark report s.json --by "${parts%:*}" -o parts.json
    expect_json parts.json "(.parts | length) == ${parts#*:} and ([.parts[].total.flops.value] | add) == 800e9"
    [[ $(tallymark report s.json --by "${parts%:*}" | grep -c '^== ') == "${parts#*:}" ]] || fail "$parts"
done
expect_json parts.json '[.parts[] | [.node, .socket]] == [["node9", 0], ["node9", 1], ["node10", 0], ["node10", 1]]'

# Two nodes give 2 x 60 GB/s; eight threads give 8 x 50 GFLOP/s.
verdicts='row("step/stencil").roofline == {bound: "memory", ceiling: "memory", share: 0.8}
    and row("step/dense").roofline == {bound: "compute", ceiling: "flops_dp", share: 0.8}
    and row("step/halo").roofline == {bound: "mpi", share: 0.8}'
tallymark report s.json --peak "$peak" -o judged.json
expect_json judged.json "$verdicts"
tallymark report judged.json >table
expect_text table 'stencil.*memory 80%$'
expect_text table '^bound: '
for absent in absent.json absent/; do
    TALLYMARK_PEAK=$absent tallymark report s.json >table
    expect_text table "^Note: TALLYMARK_PEAK.* $absent: No such file"
done
TALLYMARK_PEAK=. tallymark report s.json >table
expect_no_text table TALLYMARK_PEAK
jq 'del(.total, .regions[] | .flops, .bytes, .mpi_seconds)' s.json | tallymark report - --peak "$peak" >table
expect_no_text table 'bound:| bound$'
mkdir -p .local/share/tallymark
cp "$peak" .local/share/tallymark/peak-example-cpu-9000.json
tallymark report s.json -o found.json
expect_json found.json "$verdicts"

sample large large.json 1000
expect_text large.json.log 'the 100 slowest of 1000 regions'
[[ $(tallymark report large.json | grep -c ' kernel_') == 1800 ]] || fail "the full report lacks regions"

head -c 3000 s.json >cut.json
refuses 'cut.json is truncated' report cut.json
jq '.version = 2' s.json >newer.json
refuses 'newer profile, of version 2' report newer.json
refuses 'not a tallymark profile' report "$peak"
refuses 'not a tallymark profile' report table
refuses 'not a tallymark peak file' report s.json --peak s.json
: >empty.json
refuses 'is empty' report empty.json
refuses 'absent.json' report absent.json
jq '.regions[2].calls = "many"' s.json >damaged.json
refuses 'regions\[2\], "calls" should be a whole number' report damaged.json
sed '20s/,/;/' s.json >damaged.json
refuses 'is damaged: line 20, column' report damaged.json
refuses 'takes table, csv, json or html' report s.json --format xml
refuses 'would replace the profile' report s.json -o ./s.json
{ printf '\xef\xbb\xbf' && jq -S . s.json | sed 's/$/\r/'; } >retyped.json
tallymark report retyped.json -f json | cmp - found.json

# A profile of the first release opens whole. Never regenerate this file.
old=$top_srcdir/tests/report/version-1.json
tallymark report "$old" -o old.json
# shellcheck disable=SC2016
jq -e --slurpfile new old.json '. as $old | [paths(type != "object" and type != "array")]
    | length > 1000 and all(. as $path | ($old | getpath($path)) == ($new[0] | getpath($path)))' \
    "$old" >/dev/null || fail "part of a version 1 profile was lost"
