#!/bin/bash
# The markers on a real PMU driver: loops of known length in the arm64 guest.
. "${top_srcdir:?}/tests/lib.sh"
. "$top_srcdir/tests/rigs/guest.sh"
guest_cc guest_markers "$top_srcdir/tests/rigs/guest_markers.c" -ltallymark

guest_run 1 <<'EOF'
export TALLYMARK_EVENTS=instructions,cycles
run() { out=$1; shift; TALLYMARK_OUTPUT=$out.json "$@" >"$out.out" 2>"$out.err" || { cat "$out.err"; false; }; }

run root guest_markers exact
run wrap guest_markers 1 4400000000
for level in -1 0 1 2; do
    sysctl -q -w kernel.perf_event_paranoid=$level
    run level$level as_user guest_markers exact
done
for level in 3 4; do
    sysctl -q -w kernel.perf_event_paranoid=$level
    run level$level as_user guest_markers 3 1000
done
sysctl -q -w kernel.perf_event_paranoid=2

# Ten ways to ask for instructions, on six counters.
events=instructions
for code in 8 08 008 0008 00008 000008 0000008 00000008 000000008; do events=$events,r$code; done
TALLYMARK_EVENTS=$events run multiplexed as_user guest_markers 4 100000000

# The launcher counts a whole family, and leaves the counters to a program that has markers.
twice='TALLYMARK_ENABLE=0 guest_markers 1 10000000; TALLYMARK_ENABLE=0 guest_markers 1 30000000'
run family as_user tallymark run -e instructions -- sh -c "$twice"
run launched as_user tallymark run -e instructions,r8,r08,r008,r0008 -- guest_markers 1 40000000

# QEMU notices an overflow only at the next timer tick, so the period is longer than one.
TALLYMARK_SAMPLE=instructions TALLYMARK_SAMPLE_PERIOD=10000000 \
    run sampled as_user guest_markers 1 208000000

sysctl -q -w kernel.perf_user_access=0
run by_system_call as_user guest_markers exact
EOF

# The program has checked its counts itself; it prints the read(2) calls of 1,000 pairs.
for run in root level-1 level0 level1 level2; do
    [[ $(<"$run.out") == 0 ]] || fail "$run: $(<"$run.out") system calls"
done
(($(<by_system_call.out) >= 2000)) || fail "user-space reads were off, yet read(2) was not used"

# One call, so at most a few hundred instructions are the markers' own.
expect_json wrap.json 'row("loop").events | .instructions.value - 4400000000 | . > 0 and . < 1000'
expect_json wrap.json 'row("loop").events | .cycles.value - 4400000000 | . > 0 and . < 44000000'

expect_json multiplexed.json '[row("loop").events[]] | length == 10 and
    all((.value | near(400000000; 0.02)) and (.marks | index("scaled")) and .coverage < 0.7)'

expect_json family.json '.total.events.instructions.value | . > 40000000 and . < 60000000'
expect_json launched.json '[row("loop").events[]] | length == 5 and all((.value | near(40000000; 0.0001)) and .marks == null)'
expect_json sampled.json 'row("loop").hotspots.samples == 20'

for run in level3 level4; do
    expect_json $run.json 'row("loop") | .calls == 3 and .seconds.max > 0 and
        (.events.instructions | .value == null and (.reason | test("perf_event_paranoid=2")))'
done

# With two CPUs QEMU's counts run a little high.
guest_run 2 <<'EOF'
TALLYMARK_EVENTS=instructions,cycles,cpu-migrations TALLYMARK_OUTPUT=migrated.json \
    guest_markers migrate 2>migrated.err
EOF
expect_json migrated.json 'row("loop").events | .["cpu-migrations"].value >= 20 and
    (.instructions.value | . >= 40000000 and . < 44000000)'
