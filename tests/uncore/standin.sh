# shellcheck shell=bash
# A stand-in memory controller on the real kernel. Source this before tests/lib.sh: it starts the
# test again in a private mount namespace, where `standin_pmus` can replace the kernel's PMU folder.
#
# A stand-in box is the software PMU under another name. Each page first touched on its CPU is one
# count, which the usual scale makes 64 bytes read. Descriptors and permissions are the kernel's.

if [[ -z ${STANDIN_NAMESPACE-} ]]; then
    export STANDIN_NAMESPACE=1
    for standin_flags in -m -rm; do
        if unshare "$standin_flags" true 2>/dev/null; then
            exec unshare "$standin_flags" bash "$0" "$@"
        fi
    done
    echo "skipped: no private mount namespace" >&2
    exit 77
fi

pmus=/sys/bus/event_source/devices

# Replaces the PMU folder with a writable one that holds only the kernel's own software PMUs.
standin_pmus() {
    local name
    mount -t tmpfs standin "$pmus" || skip "cannot mount over $pmus"
    for name in software breakpoint tracepoint; do
        if [[ -d /sys/devices/$name ]]; then ln -s "/sys/devices/$name" "$pmus/$name"; fi
    done
}

# standin_pmu NAME CPUMASK [FIELD=FORMAT...]: a PMU with no events yet.
standin_pmu() {
    local folder=$pmus/$1 field
    mkdir -p "$folder/format" "$folder/events"
    echo 1 >"$folder/type"
    echo "$2" >"$folder/cpumask"
    echo config:0-7 >"$folder/format/event"
    for field in "${@:3}"; do echo "${field#*=}" >"$folder/format/${field%%=*}"; done
}

# standin_event PMU ALIAS TERMS [SCALE UNIT]. event=0x02 counts page faults, 0x00 nanoseconds,
# 0x07 nothing at all; 0xfe does not open.
standin_event() {
    local file=$pmus/$1/events/$2
    echo "$3" >"$file"
    if (($# > 3)); then
        echo "$4" >"$file.scale"
        echo "$5" >"$file.unit"
    fi
}

# standin_imc N CPUMASK [READ_TERMS [WRITE_TERMS]]: one memory channel. By default nothing is written.
standin_imc() {
    standin_pmu "uncore_imc_$1" "$2"
    standin_event "uncore_imc_$1" cas_count_read "${3:-event=0x02}" 6.103515625e-5 MiB
    standin_event "uncore_imc_$1" cas_count_write "${4:-event=0x07}" 6.103515625e-5 MiB
}

# Skips unless this user may count CPU-wide; root of a user namespace may not.
need_cpu_wide_counting() {
    local outside count
    read -r _ outside count </proc/self/uid_map
    [[ $EUID == 0 && $outside == 0 && $count -gt 1 ]] ||
        (($(</proc/sys/kernel/perf_event_paranoid) <= 0)) ||
        skip "CPU-wide counting needs root, or perf_event_paranoid 0"
}

# Every program on the node faults pages. For exact figures these boxes count two system calls that
# next to none makes: each one is 1 MiB read, or written. tests/uncore/traffic.h makes them.
# standin_exact_imc N CPUMASK
standin_exact_imc() {
    local calls=/sys/kernel/tracing/events/syscalls
    [[ -d $calls ]] || mount -t tracefs tracefs /sys/kernel/tracing 2>/dev/null || true
    [[ -r $calls/sys_enter_getitimer/id ]] || skip "the kernel shows no system-call tracepoints"
    # Tests that use them take turns, or each would count the other's calls.
    if [[ -z ${standin_turn-} ]]; then
        exec {standin_turn}</sys/kernel/tracing/README
        flock "$standin_turn"
    fi
    standin_pmu "uncore_imc_$1" "$2" event=config:0-31
    echo 2 >"$pmus/uncore_imc_$1/type"
    standin_event "uncore_imc_$1" cas_count_read "event=$(<$calls/sys_enter_sched_rr_get_interval/id)" 1 MiB
    standin_event "uncore_imc_$1" cas_count_write "event=$(<$calls/sys_enter_getitimer/id)" 1 MiB
}
