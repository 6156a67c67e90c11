# shellcheck shell=bash
# The PCI code against a register-level model of two-socket Xeons.
. "${top_srcdir:?}/tests/uncore/standin.sh"
. "$top_srcdir/tests/lib.sh"
. "$top_srcdir/tests/pci/model.sh"

hide_pci_devices
cpus=/sys/devices/system/cpu
mount -t tmpfs model $cpus || skip "cannot mount over $cpus"
for cpu in 0 1 2 3; do
    mkdir -p $cpus/cpu$cpu/topology
    echo $((cpu % 2)) >$cpus/cpu$cpu/topology/physical_package_id
done
"$top_builddir/tests/pci/registers_test"
