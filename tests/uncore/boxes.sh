# shellcheck shell=bash
# Each vendor's boxes as its kernel driver shows them, with counts under the raw encodings of the
# vendor's event lists. The node has two sockets, and the second is twice as busy as the first.
# shellcheck source=tests/uncore/standin.sh
source "${top_srcdir:?}/tests/uncore/standin.sh"
# shellcheck source=tests/lib.sh
source "$top_srcdir/tests/lib.sh"
# shellcheck source=tests/pci/model.sh
source "$top_srcdir/tests/pci/model.sh"
hide_pci_devices
export HWLOC_SYNTHETIC="package:2 core:2 pu:1(indexes=0,2,1,3)" PROBE_CPU
uses=totals
[[ $(taskset -pc $$) != *": "@(0-*|0,1*) ]] || uses+=" shares"
type=100

node() {
    echo "== $1"
    standin_pmus
    : >counts
    PROBE_CPU=${2:-other 0 0}
}

# box NAME [FIELD=FORMAT...], on both sockets unless $mask says otherwise.
box() {
    name=$1
    standin_pmu "$1" "${mask:-0,1}" umask=config:8-15 "${@:2}"
    echo $((++type)) >"$pmus/$1/type"
}

# counts CONFIG COUNT [PERCENT], and cas_alias NAME TERMS: for the last box.
counts() { echo "$type $1 $2 ${3:-100}" >>counts; }
cas_alias() { standin_event "$name" "$1" "$2" 6.103515625e-5 MiB; }

# expect EVENTS LINE...: as totals, and as a thread's share.
expect() {
    local use line
    for use in $uses; do
        "$top_builddir/tests/uncore/probe" "$use" "$1" >out
        for line in "${@:2}"; do expect_text out "^$line\$"; done
    done
}

# expect_memory READ WRITTEN: the bytes of the first socket.
expect_memory() {
    expect memory "bytes $((3 * ($1 + $2))) B" "bytes_read $((3 * $1)) B" \
        "bytes_written $((3 * $2)) B" "bytes@0 $(($1 + $2)) B" "bytes@1 $((2 * ($1 + $2))) B"
}

imc() {
    box "$1"
    cas_alias cas_count_read event=0x04,umask=0x03
    cas_alias cas_count_write event=0x04,umask=0x0c
    counts 0x0304 1000
    counts 0x0c04 10
}

node "nothing"
expect memory 'bytes n/a: the kernel offers no memory-controller counters; .*module loaded'
expect energy,links 'energy_package n/a: .*rapl.*' 'link_bytes n/a: .*links between sockets.*'

node "Skylake, with a gap in the channels, and boxes that see the same traffic"
for channel in 0 1 10; do imc uncore_imc_$channel; done
box uncore_m2m_0
counts 0x0437 3000
counts 0x1038 30
for link in 0 1; do
    box uncore_upi_$link umask=config:8-15,32-43,45-55
    counts 0x0f02 900
done
box power
standin_event power energy-pkg event=0x02 2.3283064365386962890625e-10 Joules
standin_event power energy-ram event=0x03 2.3283064365386962890625e-10 Joules
counts 2 $((50 << 32))
counts 3 $((5 << 32))
expect_memory $((3000 * 64)) $((30 * 64))
expect links "link_bytes $((3 * 2 * 100 * 64)) B"
expect energy 'energy_package 150 J' 'energy_dram 15 J' 'energy_package@1 100 J'

echo "== events by name"
raw=uncore_imc/event=0x04,umask=0x03/
expect "$raw" "$raw 9000"
expect "$raw:box=10:socket=1,$raw:SOCKET=0" "$raw:box=10:socket=1 2000" "$raw:SOCKET=0 3000"
expect uncore_imc_1/cas_count_write/ 'uncore_imc_1/cas_count_write/ 0.001831054688 MiB'
expect power/energy-pkg/:socket=1 'power/energy-pkg/:socket=1 100 Joules'
expect uncore::Memory_Read:box=1 'uncore::Memory_Read:box=1 192000 bytes'
expect "$raw:socket=2,$raw:box=2" '.*socket=2 n/a: .*no such socket.*' '.*box=2 n/a: .*no such socket.*'
expect "$raw:socket=x,$raw:box=0:box=1,${raw}u" '.*=x n/a: .*one number.*' \
    '.*box=1 n/a: .*one number.*' '.*/u n/a: .*takes only.*'
expect uncore_imc/cas_cuont/,uncore_cha/event=1/,uncore::memory_red '.*cuont/ n/a: .*no event.*' \
    'uncore_cha.* n/a: .*no such PMU.*' '.*_red n/a: .*nearest is uncore::memory_read'
"$top_builddir/tests/uncore/probe" >events
for event in uncore::memory_read uncore::link_sent uncore_imc/cas_count_read/ power/energy-ram/; do
    [[ $(grep -cF "$event" events) == 1 ]] || fail "$event is not listed once: $(<events)"
done

echo "== multiplexed, starved and missing channels"
imc uncore_imc_2
counts 0x0304 1000 25
expect memory "bytes_read $((3 * 4000 * 64)) B scaled" "bytes_written $((3 * 40 * 64)) B"
counts 0x0304 1000 0
expect memory "bytes_read $((3 * 3000 * 64)) B incomplete"
expect uncore_imc_2/cas_count_read/ '.* n/a: .*never ran.*'
rm "$pmus/uncore_imc_2/events/cas_count_read"
expect memory "bytes_read $((3 * 3000 * 64)) B incomplete" 'notice: uncore_imc_2 on socket 1 cannot be read.*'

echo "== libpfm4's names"
mount -t tmpfs devices /sys/devices
cp -r "$pmus"/uncore_imc_[01] /sys/devices
export LIBPFM_FORCE_PMU=skx_unc_imc0
if [[ $(uname -m) == x86_64 ]]; then
    uses=totals expect UNC_M_CAS_COUNT:WR,skx_unc_imc0::UNC_M_CAS_COUNT:WR:socket=1 \
        'UNC_M_CAS_COUNT:WR 120' 'skx_unc_imc0::UNC_M_CAS_COUNT:WR:socket=1 20'
fi
unset LIBPFM_FORCE_PMU
umount /sys/devices

node "one socket's boxes are missing"
mask=0 imc uncore_imc_0
expect memory "bytes_read $((1000 * 64)) B incomplete" 'bytes@1 n/a: .*'

node "a controller that counts only reads"
imc uncore_imc
rm "$pmus"/uncore_imc/events/cas_count_write*
expect memory "bytes $((3000 * 64)) B lower-bound" 'bytes_written n/a: .*'

free_running() {
    box uncore_imc_free_running_0
    cas_alias "$1" event=0xff,umask=0x20
    cas_alias "$2" "event=0xff,umask=$3"
    counts 0x20ff 700
    counts "${3}ff" 7
}

node "Ice Lake's free-running twins, alone and beside the channels"
free_running read write 0x21
expect_memory $((700 * 64)) $((7 * 64))
imc uncore_imc_0
expect_memory $((1000 * 64)) $((10 * 64))

node "a recent desktop"
box uncore_imc_0
free_running data_read data_write 0x30
expect_memory $((700 * 64)) $((7 * 64))

recent_channel() {
    box "$1" umask=config:8-15,32-55
    counts 0xcf05 1000
    counts 0xf005 10
    counts 0xcf06 500
    counts 0xf006 5
}

node "Sapphire Rapids with HBM, whose free-running counters are not bytes"
recent_channel uncore_imc_0
cas_alias cas_count_read event=0x05,umask=0xcf
cas_alias cas_count_write event=0x05,umask=0xf0
free_running rpq_cycles wpq_cycles 0x21
recent_channel uncore_hbm_0
expect_memory $((1000 * 96)) $((10 * 96))

node "Granite Rapids, with aliases for one sub-channel and then for both"
box uncore_b2cmi_0
recent_channel uncore_imc_0
cas_alias cas_count_read event=0x05,umask=0xcf
cas_alias cas_count_write event=0x05,umask=0xf0
expect_memory $((1500 * 64)) $((15 * 64))
rm "$pmus"/uncore_imc_0/events/*
for half in 0 1; do
    cas_alias cas_count_read_sch$half event=$((5 + half)),umask=0xcf
    cas_alias cas_count_write_sch$half event=$((5 + half)),umask=0xf0
done
expect_memory $((1500 * 64)) $((15 * 64))

node "Granite Rapids under a kernel that cannot name its boxes" "intel 6 0xad"
recent_channel uncore_type_6_0
expect_memory $((1500 * 64)) $((15 * 64))

while read -r umask read written; do
    node "mesh-to-memory boxes with umask $umask"
    box uncore_m2m_0 "umask=$umask"
    counts "$read" 1000
    counts "$written" 10
    expect_memory $((1000 * 64)) $((10 * 64))
done <<'END'
config:8-15 0x0437 0x1038
config:8-15,32-39 0x700000437 0x1c00001038
config:8-15,32-55 0x300000424 0x1800001025
END

node "Haswell's home agents and links"
box uncore_ha_0
counts 0x0117 1000
counts 0x0f1a 10
box uncore_qpi_0 event=config:0-7,21
counts 0x0200 100
expect_memory $((1000 * 64)) $((10 * 64))
expect links "link_bytes $((3 * 100 * 8)) B"

node "Rome's data fabric" "amd 0x17 0x31"
box amd_df event=config:0-7,32-35,59-60
for config in 0x3807 0x3847 0x3887 0x38c7 0x1000038{07,47,87,c7}; do counts "$config" 1000 50; done
expect memory "bytes $((3 * 8000 * 64)) B estimate scaled" 'bytes_read n/a: .*'
PROBE_CPU="amd 0x19 0x11" expect memory 'bytes n/a: .*'

# fabric_channels UMASK-BITS COUNT
fabric_channels() {
    local high low
    for high in 0 1 2; do
        for low in 1f 5f 9f df; do counts $((high << 32 | $1 | 0x$low)) "$2"; done
    done
}

node "Genoa's data fabric" "amd 0x19 0x11"
box amd_df event=config:0-7,32-37 umask=config:8-15,24-27
fabric_channels 0x0700fe00 1000
fabric_channels 0x0b00fe00 100
fabric_channels 0x0700ff00 10
fabric_channels 0x0b00ff00 1
fabric_channels 0x0f00fe00 1100
fabric_channels 0x0f00ff00 11
expect_memory $((12 * 1100 * 64)) $((12 * 11 * 64))
PROBE_CPU="amd 0x1a 0x02" expect_memory $((12 * 1100 * 64)) $((12 * 11 * 64))

echo "== and its memory controllers, which are numbered across the sockets"
for channel in 0 1 2 3; do
    mask=$((channel / 2)) box amd_umc_$channel rdwrmask=config:8-9
    counts 0x10a 2000
    counts 0x20a 20
done
expect_memory $((4000 * 64)) $((40 * 64))

node "Grace"
for socket in 0 1; do
    mask=$socket box nvidia_scf_pmu_$socket event=config:0-32
    counts 0x1a5 1000
    counts 0x1db 10
done
expect_memory $((1000 * 32)) 10

node "an Arm mesh, and a PMU that tallymark has never heard of"
box arm_cmn_0 type=config:0-15 eventid=config:16-26
standin_event arm_cmn_0 hnf_mc_reqs type=0x5,eventid=0xd
counts 0xd0005 1000
mask=0 box acme_switch
counts 0x2a 77
expect memory,acme_switch/event=42/ "bytes $((3000 * 64)) B upper-bound" 'acme_switch/event=42/ 77'
