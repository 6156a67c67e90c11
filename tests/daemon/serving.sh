# shellcheck shell=bash
# tallymarkd and unprivileged clients, on the stand-in memory controller and on the PCI model.
. "${top_srcdir:?}/tests/uncore/standin.sh"
. "$top_srcdir/tests/lib.sh"
. "$top_srcdir/tests/pci/model.sh"
. "$top_srcdir/tests/daemon/privilege.sh"

need_root_and_refused_users
hide_pci_devices
standin_pmus
standin_imc 0 0
standin_imc 1 0
standin_pmu power 0
standin_event power energy-pkg event=0x00 2.3283064365386962890625e-10 Joules
"$top_builddir/tests/daemon/daemon_test"
