# shellcheck shell=bash
# Source after tests/pci/model.sh.

# The daemon must be allowed what its clients are not.
need_root_and_refused_users() {
    need_cpu_wide_counting
    (($(</proc/sys/kernel/perf_event_paranoid) > 0)) || skip "users may count CPU-wide here anyway"
    chmod 755 .
}

# await_daemon: until $scratch/socket is listened on, which is a moment after it appears.
await_daemon() {
    await grep -q " 00010000 .* ${scratch:?}/socket\$" /proc/net/unix
    chmod 666 "$scratch/socket"
}
