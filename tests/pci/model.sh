# shellcheck shell=bash
# Source after tests/uncore/standin.sh and tests/lib.sh.

# For LD_PRELOAD.
export PCI_MODEL=${top_builddir:?}/tests/pci/.libs/libmodel.so
export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}verify_asan_link_order=0

# Hides the machine's PCI devices and the ledger of borrowed counters behind empty folders.
hide_pci_devices() {
    mount -t tmpfs -o mode=755 model /sys/bus/pci/devices || skip "cannot mount over the PCI devices"
    mount -t tmpfs -o mode=755 model /run || skip "cannot mount over /run"
}

pci_model() { "${top_builddir:?}/tests/pci/tool" "$@"; }

# Makes the next jobs run a copy of the marked program that any user can reach, from any build folder.
stage_marked_program() {
    cp -L "$top_builddir"/tests/pci/{marked,.libs/libmodel.so} "$top_builddir"/.libs/libtallymark.so.? .
    chmod 777 .
    # shellcheck disable=SC2034
    marked=(env LD_PRELOAD=./libmodel.so ./marked)
    export LD_LIBRARY_PATH=$PWD:$LD_LIBRARY_PATH TALLYMARK_OUTPUT=profile.json HWLOC_SYNTHETIC
    HWLOC_SYNTHETIC="pack:1 core:$(nproc --all) pu:1"
}

# enter COMMAND...: starts a job, and returns once it is inside its region. `leave` lets it finish.
enter() {
    rm -f entered.* leave profile.json
    "$@" 2>table &
    job=$!
    await test -e entered.0
}

leave() {
    touch leave
    wait "$job" || fail "the job failed: $(<table)"
}
