# shellcheck shell=bash
# Source after tests/uncore/standin.sh and tests/lib.sh.

# Hides the machine's PCI devices and the ledger of borrowed counters behind empty folders.
hide_pci_devices() {
    mount -t tmpfs -o mode=755 model /sys/bus/pci/devices || skip "cannot mount over the PCI devices"
    mount -t tmpfs -o mode=755 model /run || skip "cannot mount over /run"
}

pci_model() { "${top_builddir:?}/tests/pci/tool" "$@"; }
