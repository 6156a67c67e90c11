# shellcheck shell=bash
# tallymark peak as users run it. No rate is judged here; tests/peak/bench.sh does that.
. "${top_srcdir:?}/tests/lib.sh"
need jq taskset

export TALLYMARK_PEAK=$scratch/kept.json
tallymark peak --seconds 0.01 >table 2>progress
expect_text progress 'Measuring 1 core:.* 100%'
expect_text table '^double GFLOP/s +[* ]+[0-9.]+ +[* ]+[0-9.]+ +[A-Za-z]'
expect_text table "Saved in $scratch/kept.json"
expect_json kept.json '[.all_cores, .one_core | .flops_dp, .flops_sp, .memory] | all(. > 0)'

# Within a cpuset, and never in place of a run on more cores.
first_cpu=$(taskset -cp $$ | sed 's/.*: //; s/[-,].*//')
jq '.cores = 1000 | .disturbed = false' kept.json >larger.json
cp larger.json kept.json
taskset -c "$first_cpu" tallymark peak -s 0.01 >table 2>progress
expect_text table '^ +1 core '
expect_text table 'Not saved'
cmp larger.json kept.json

expect_status 2 taskset -c "$first_cpu" tallymark peak -s 0.01 -o /dev/null/x >table 2>errors
expect_text errors /dev/null/x
expect_text table '^memory GB/s'
expect_status 2 tallymark peak --seconds soon 2>errors
expect_text errors "'soon'"
HWLOC_SYNTHETIC='pack:2 core:4 pu:1' expect_status 2 tallymark peak 2>errors
expect_text errors 'another machine'
