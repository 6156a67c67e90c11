# shellcheck shell=bash
# Bytes per region through the markers, from stand-in memory controllers on the real kernel.
# shellcheck source=tests/uncore/standin.sh
source "${top_srcdir:?}/tests/uncore/standin.sh"
# shellcheck source=tests/mpi/lib.sh
source "$top_srcdir/tests/mpi/lib.sh"
need_cpu_wide_counting
unset TALLYMARK_EVENTS
all_cpus=$(</sys/devices/system/cpu/online)
cpus=$(getconf _NPROCESSORS_ONLN)
[[ $all_cpus == "0-$((cpus - 1))" && $(env -u OMP_NUM_THREADS nproc) == "$cpus" ]] ||
    skip "the test needs all of the node's CPUs, and two at least"
read -ra cc <<<"$CC"
"${cc[@]}" "${c_flags[@]}" -fopenmp "$top_srcdir/tests/uncore/traffic.c" -o traffic \
    "-L$top_builddir/.libs" -ltallymark

# The node as one socket, whatever it has, so that each case decides on its own topology.
export HWLOC_SYNTHETIC OMP_NUM_THREADS=1
HWLOC_SYNTHETIC="package:1 core:$cpus pu:1"

run() { TALLYMARK_OUTPUT=p.json "$@" >out 2>err || fail "$* failed: $(<err)"; }

# shellcheck disable=SC2016
expect() {
    jq 'del(.columns, .threads, .ranks, .nodes, .sockets) | del(.. | .sources?, .reason?)' p.json >brief.json
    expect_json brief.json 'def mib($n): .value / 1048576 | near($n; 0.02);
                        def marked($mark): (.marks // []) | index($mark) != null;'"$1"
}

all_of_it='(row("work").bytes | mib(10240) and .source == "uncore") and (.total.bytes | mib(12240))'
unshared='(row("work").bytes | marked("shared") | not)'

echo "== the usual stand-in, where a page fault is 64 bytes, and other programs add theirs"
standin_pmus
standin_imc 0 0
run ./traffic page_faults
expect 'row("work").bytes | .source == "uncore" and .value >= 0.98 * 40000 * 64 and .value < 1e9'

standin_pmus
standin_exact_imc 0 "$all_cpus"

echo "== threads"
for threads in 1 2 8; do
    OMP_NUM_THREADS=$threads run ./traffic together
    expect "$all_of_it and $unshared"
    OMP_NUM_THREADS=$threads run ./traffic inside_the_team
    expect "$all_of_it"
done
expect 'row("work").metrics | (.bytes_read | mib(7680)) and (.bytes_written | mib(2560))'
for way in beside_idle_workers helpers forking; do
    OMP_NUM_THREADS=4 run ./traffic $way
    expect "$all_of_it and $unshared"
done

run ./traffic overlapping
expect 'row("before/work").bytes | mib(10240) and (marked("shared") | not)'

echo "== short regions are marked, and their long parent is right"
OMP_NUM_THREADS=2 run ./traffic short_loops
expect "$all_of_it"' and (row("work").bytes | marked("unresolved") | not)'
run ./traffic short_loops
expect 'row("work/short").bytes | marked("unresolved")'

echo "== two regions at once"
run ./traffic rivals
expect '[row("reader", "writer").bytes] | all(marked("shared")) and ({value: map(.value) | add} | mib(10240))'
printf 'metric bytes core-estimate\n term 64 page-faults\n' >misses.groups
TALLYMARK_GROUPS=misses.groups run ./traffic rivals
expect '(row("reader").bytes | mib(7680) and .source == "uncore" and marked("estimate")) and
        (row("writer").bytes.value / 1048576 | near(2560; 0.06))'

echo "== part of a socket"
run taskset -c 0 ./traffic together
expect "$all_of_it"' and (row("work").bytes | marked("shared"))'

echo "== ranks"
check_ranks() {
    local ranks way
    "$mpicc" "${c_flags[@]}" -fopenmp -DWITH_MPI "$top_srcdir/tests/uncore/traffic.c" -o traffic \
        "${libraries[@]}"
    for ranks in $([[ $mpi == openmpi ]] && echo 1 2 8 || echo 2); do
        for way in together last_alone all_but_first; do
            launch p.json --bind-to none -n "$ranks" ./traffic $way
            expect "$all_of_it and .job.ranks == $ranks and (.total.bytes | marked(\"incomplete\") | not)"
            [[ $way != last_alone ]] || expect "$unshared"
        done
        [[ $(sort -u out | wc -l) == $((2 * cpus)) ]] ||
            fail "$ranks ranks do not hold one set of counters: $(sort out | uniq -c)"
    done
}
if [[ -e $top_builddir/.libs/libtallymark-mpi.so ]] && { use_mpi openmpi || use_mpi mpich; }; then
    for_each_mpi check_ranks
    cd "$scratch"
fi

echo "== selftest passes on these boxes, and fails when they count half as much"
"$top_builddir/tests/uncore/rigged_selftest" >out || fail "$(<out)"
expect_text out '^socket 0, update +bytes_written +uncore .* 1.000 +ok'
echo 0.5 >"$pmus/uncore_imc_0/events/cas_count_write.scale"
expect_status 1 "$top_builddir/tests/uncore/rigged_selftest" >out
expect_text out '^socket 0, update +bytes_written +uncore .* 0.500 +FAILED'
expect_text out '^socket 0, read +bytes_read +uncore .* ok'
echo 1 >"$pmus/uncore_imc_0/events/cas_count_write.scale"

echo "== one of eight channels unreadable"
for channel in 1 2 3 4 5 6; do standin_imc $channel 0 event=0x07; done
standin_imc 7 0 event=0xfe event=0xfe
run ./traffic together
expect "$all_of_it"' and (row("work").bytes | marked("incomplete")) and
        (.notes | map(select(contains("uncore_imc_7"))) | length == 1)'

echo "== two sockets with interleaved CPUs"
standin_pmus
standin_exact_imc 0 0,1
HWLOC_SYNTHETIC="package:2 core:2 pu:1(indexes=0,2,1,3)"
run ./traffic two_cpus
expect '(row("work").bytes | mib(10240)) and
        (row("work").metrics | (.["bytes@0"] | mib(7680)) and (.["bytes@1"] | mib(2560)))'
tallymark report --by socket p.json >sockets
expect_text sockets 'socket 0'
expect_text sockets 'socket 1'

echo "== a socket left empty"
run taskset -c 1 ./traffic together
expect "$all_of_it"' and (row("work").metrics["bytes@0"] | .value == null)'

if command -v numactl >/dev/null && numactl --membind=0 true 2>/dev/null; then
    echo "== but with the job's memory bound to it"
    run numactl --membind=0 taskset -c 1 ./traffic together
    expect 'row("work").metrics["bytes@0"].value == 0'
fi

echo "== 1, 2 or 4 NUMA nodes in a socket"
for nodes in 1 2 4; do
    HWLOC_SYNTHETIC="package:1 numa:$nodes core:1 pu:2" run taskset -c 0,1 ./traffic together
    expect "$all_of_it"
done

echo "== a user who may not count whole CPUs"
if [[ $EUID == 0 && $(</proc/sys/kernel/perf_event_paranoid) -gt 0 ]] && command -v setpriv >/dev/null; then
    TALLYMARK_DAEMON=$scratch/none run setpriv --bounding-set=-perfmon,-sys_admin ./traffic together
    expect 'row("work") | .calls == 1 and .bytes.value == null'
    expect_text p.json 'perf_event_paranoid.*tallymarkd'
fi
