# shellcheck shell=bash
# An unprivileged marked program gets its bytes through tallymarkd, and outlives it.
. "${top_srcdir:?}/tests/uncore/standin.sh"
. "$top_srcdir/tests/lib.sh"
. "$top_srcdir/tests/pci/model.sh"
. "$top_srcdir/tests/daemon/privilege.sh"
need jq setpriv taskset

need_root_and_refused_users
taskset -c 0 true || skip "CPU 0 is not allowed"
hide_pci_devices
standin_pmus
standin_imc 0 0
stage_marked_program
export TALLYMARK_DAEMON=$scratch/socket
as_user=(setpriv --reuid 61001 --regid 61001 --clear-groups taskset -c 0)
at_exit kill_jobs

# start_daemon COMMAND...
start_daemon() {
    rm -f socket
    "$@" &
    daemon=$!
    await_daemon
}

kill_daemon() {
    kill -KILL "$daemon"
    wait "$daemon" || true
}

enter "${as_user[@]}" "${marked[@]}"
leave
expect_json profile.json 'row("work").bytes.source != "uncore" or row("work").bytes.value == null'
expect_text table tallymarkd

# Other programs' page faults on CPU 0 count too, so there is no upper bound.
if command -v systemd-socket-activate >/dev/null; then
    start_daemon systemd-socket-activate --seqpacket --listen "$scratch/socket" "$(command -v tallymarkd)"
else
    start_daemon tallymarkd --socket "$scratch/socket"
fi
enter "${as_user[@]}" "${marked[@]}" 20000
kill_daemon
leave
expect_json profile.json 'row("work").bytes | .source == "uncore" and .value >= 20000 * 64'
expect_no_text profile.json incomplete

standin_pmus
pci_model build skylake
start_daemon env LD_PRELOAD="$PCI_MODEL" tallymarkd --socket "$scratch/socket" --pci
enter "${as_user[@]}" "${marked[@]}"
pci_model read 0 125000000
pci_model write 0 31250000
leave
expect_json profile.json 'row("work").bytes | .source == "uncore" and (.value | near(1e10; 1e-6))'
expect_no_text profile.json incomplete
await pci_model restored

for signal in STOP KILL; do
    enter "${as_user[@]}" "${marked[@]}"
    kill -$signal "$daemon"
    pci_model read 0 125000000
    leave
    expect_json profile.json 'row("work").bytes | .value == null or (.value > 0 and (.marks | index("incomplete")))'
    [[ $signal == KILL ]] || kill -CONT "$daemon"
done
