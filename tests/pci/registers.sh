# shellcheck shell=bash
# The PCI code against a register-level model of two-socket Xeons.
. "${top_srcdir:?}/tests/uncore/standin.sh"
. "$top_srcdir/tests/lib.sh"
. "$top_srcdir/tests/pci/model.sh"

hide_pci_devices
"$top_builddir/tests/pci/registers_test"
