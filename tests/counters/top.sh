#!/bin/bash
# tallymark top on the real kernel: in a pipe, with stand-in socket counters, and in a terminal.
. "${top_srcdir:?}/tests/uncore/standin.sh"
. "$top_srcdir/tests/lib.sh"

expect_status 2 tallymark top --interval 0 2>errors
expect_status 2 tallymark top --count 1.5 2>errors
expect_status 2 tallymark top --format xml 2>errors
need_cpu_wide_counting

# These boxes count nanoseconds: as 64-byte lines that is 64 GB/s, and the power is 50 W.
standin_pmus
standin_imc 0 0 event=0x00
standin_pmu power 0
standin_event power energy-pkg event=0x00 5e-8 Joules
tallymark top -n 3 -i 0.1 -f json 2>errors | jq -s . >top.json
expect_json top.json 'any(.[].sockets[0]; (.memory_gb_per_second.value | near(64; 0.05)) and
    (.package_watts.value | near(50; 0.05)) and .dram_watts.value == null)'
[[ $(grep -c DRAM errors) == 1 ]] || fail "the missing figure was not explained once: $(<errors)"

tallymark top -n 2 -i 0.02 2>errors >top.csv
expect_text top.csv '^time,interval,scope,socket,core,cpus,busy_percent,'
[[ $(sed 's/"[^"]*"//' top.csv | awk -F, '{ print NF }' | sort -u | wc -l) == 1 ]] || fail "ragged CSV"
[[ $(grep -c ',core,0,0,' top.csv) == 2 ]] || fail "core 0 is not in both samples"

# Samples arrive as they are taken, and a signal ends the command cleanly.
tallymark top -i 0.02 >endless.csv 2>errors &
await grep -q ,core,0, endless.csv
kill $!
wait $!

need tmux
terminal() { tmux -S "$scratch/tmux" -f /dev/null "$@"; }
shows() { terminal capture-pane -p >screen && grep -qE -- "$1" screen; }
at_exit 'terminal kill-server 2>/dev/null; cat screen'
terminal new-session -d -x 80 -y 6 \
    'stty -g >before; tallymark top -i 0.1; echo "status $?"; stty -g >after; echo finished; sleep 600'
await shows 'socket 0: memory 6[0-9.]+ GB/s'
await shows '^1-4 of'
terminal send-keys j
await shows '^2-5 of'
terminal resize-window -x 100 -y 200
await shows '^ +0 +0[-,0-9]* +[0-9]+ '
await shows 'n/a W in DRAM: '
terminal send-keys q
await shows finished
expect_text screen 'status 0'
cmp before after
