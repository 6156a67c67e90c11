# shellcheck shell=bash
# A recording of a node, replayed, shows the same node.
# shellcheck source=tests/lib.sh
source "${top_srcdir:?}/tests/lib.sh"
# shellcheck source=tests/rigs/node.sh
source "$top_srcdir/tests/rigs/node.sh"
((EUID == 0)) || unshare -r true || skip "no user namespace"

cat >furnish <<'END'
STANDIN_NAMESPACE=1 source "$top_srcdir/tests/uncore/standin.sh"
standin_imc 0 0,4
standin_imc 3 0,4
add_device() {
    local folder=/sys/bus/pci/devices/$1
    mkdir -p "$folder"
    echo 0x8086 >"$folder/vendor"
    echo "$2" >"$folder/device"
    head -c 4096 /dev/urandom >"$folder/config"
}
add_device 0000:3a:0e.0 0x2058
add_device 0000:00:1f.6 0x15b9
cp /sys/bus/pci/devices/0000:3a:0e.0/config link-config
tallymark list >recorded.list
tallymark info --save=recording >recorded.info
END
simnode skx cpus=8 sockets=2 bash -e furnish
expect_text recorded.list 'uncore_imc/cas_count_read/'
expect_text recorded.list 'uncore_upi/'
cmp link-config recording/sys/bus/pci/devices/0000:3a:0e.0/config
[[ ! -e recording/sys/bus/pci/devices/0000:00:1f.6/config ]] || fail "it read a network card's registers"

replay() { bash "$top_srcdir/tests/uncore/replay.sh" "$top_builddir/tests/rigs/simnode" recording "$@"; }
replay tallymark list >replayed.list
diff recorded.list replayed.list
replay tallymark info --save=second >replayed.info
diff -r --no-dereference recording second
expect_text second/cpu '^intel 6 85 '
expect_text second/cpu '^2 sockets, 2 NUMA nodes, 4 cores, 8 CPUs'

expect_status 2 tallymark info --save=recording 2>err
expect_text err 'recording: File exists'
