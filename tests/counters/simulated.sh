#!/bin/bash
# shellcheck disable=SC2016
# tallymark info, tallymark top and counters by handle on the simulated node.
. "${top_srcdir:?}/tests/lib.sh"
. "$top_srcdir/tests/rigs/node.sh"
export COLUMNS=400

info() { simnode "$@" tallymark info | tr -s ' \n' ' ' >info.txt; }
info skx smt=1
expect_text info.txt '4 general counters are free'
info skx smt=0 cpus=8 sockets=2
expect_text info.txt '2 sockets, 2 NUMA nodes, 8 cores, 8 CPUs.*8 general counters.*bytes \(core-estimate\)'
info zen4 watchdog=1 rdpmc=0
expect_text info.txt '5 general counters.*system call no.*double precision alone no.*cpu/rdpmc'
info hsx
expect_text info.txt 'FLOPs no see note 1.*1\. Haswell has no FLOP event'
info icx paranoid=4
expect_text info.txt 'Hardware events no.*sysctl kernel.perf_event_paranoid=2'

# CPU n does 2(n + 1) GFLOP/s, so the core of CPUs 2c and 2c + 1 does 8c + 6.
for model in skx spr zen2 zen5; do
    simnode "$model" busy=1 paranoid=0 cpus=8 sockets=2 smt=1 \
        tallymark top --count 3 --interval 0.1 --format json >lines.json 2>errors
    jq -s . lines.json >top.json
    expect_json top.json 'length == 3 and any(.[].sockets;
        map(.cpus) == ["0-3", "4-7"] and (.[1].gflops.value | near(52; 0.05)) and
        all(.[].cores[]; . as $core | (.gflops.value | near(8 * $core.core + 6; 0.05)) and
            (.ipc.value | near(2; 0.05)) and (.ghz.value | near(3; 0.05))))'
done

simnode adl busy=1 paranoid=0 cpus=8 tallymark top -n 1 -i 0.05 -f json >top.json 2>errors
expect_json top.json '.sockets[0] | (.gflops.marks | index("lower-bound")) and
    .cores[0].gflops.value > 0 and .cores[3].gflops.value == null and .cores[3].ipc.value > 0'

expect_status 1 simnode icx paranoid=2 tallymark top -n 1 >top.csv 2>errors
expect_text errors 'no permission to count whole CPUs.*perf_event_paranoid=0'

TALLYMARK_OUTPUT=late.json simnode skx "$top_builddir/tests/counters/handles_simulated" 2>errors ||
    fail "$(<errors)"
expect_json late.json '(.total.flops.marks | index("incomplete")) and (row("late").flops.marks // []) == []'
