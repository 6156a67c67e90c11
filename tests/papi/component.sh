#!/bin/bash
# The component, built into Debian's PAPI: its own tests, PAPI's tools, and ordinary programs.
# shellcheck disable=SC2016
. "${top_srcdir:?}/tests/uncore/standin.sh"
. "$top_srcdir/tests/lib.sh"
. "$top_srcdir/tests/papi/lib.sh"

papi=$(papi_for_tests)
export PATH=$papi/utils:$PATH LD_LIBRARY_PATH=$papi PAPI_TALLYMARK_ROOT=$top_builddir/.libs

papi_component_avail | sed -n '/^Active/,$p' >active
expect_text active 'Name: +tallymark'
mkdir empty foreign
echo 'int tallymark_backend[64] = {2};' | $CC -shared -fPIC -x c -o foreign/libtallymark-backend.so.1 -
PAPI_TALLYMARK_ROOT=$PWD/empty papi_component_avail >missing
expect_text missing 'Disabled: .*is not under PAPI_TALLYMARK_ROOT'
PAPI_TALLYMARK_ROOT=$PWD/foreign papi_component_avail >mismatched
expect_text mismatched 'Disabled: .*interface version 2'

for name in basic options overflow threads; do
    "$papi/components/tallymark/tests/tallymark_$name" | tee verdict
    expect_text verdict PASSED
done

papi_command_line tallymark:::TASK_CLOCK >values
expect_text values 'TASK_CLOCK :\s+[1-9][0-9]+'
build_papi_program high_level -I"$papi" -L"$papi"
PAPI_EVENTS=tallymark:::PAGE_FAULTS,tallymark:::TASK_CLOCK ./high_level
expect_json papi_hl_output/*.json '[.. | objects | select(.name == "inner")["tallymark:::PAGE_FAULTS"] |
    .region_value | tonumber | near(1000; 0.05)] == [true, true, true]'
build_papi_program count -I"$papi" -L"$papi"

if (. "$top_srcdir/tests/rigs/node.sh"); then
    . "$top_srcdir/tests/rigs/node.sh"
    # libpfm4 knows neither Granite Rapids nor Zen 5. The work is 100 times 5000011 instructions.
    for model in skx gnr zen5; do
        expect_counts '$1 == $4 && $2 == 500001100 && $3 >= 900 && $3 < 940' simnode "$model" preempt=7 \
            ./count 900 tallymark:::{FLOPS_DP,INSTRUCTIONS,PAGE_FAULTS}
    done
    crowd=(tallymark:::FLOPS_{DP,SP} tallymark:::BRANCH_{INSTRUCTIONS,MISSES})
    expect_status 1 simnode skx ./count 0 "${crowd[@]}" 2>error
    expect_text error 'hardware resource limits'
    expect_counts '$1 > 0.95 * $5 && $1 < 1.05 * $5' simnode skx ./count -m 0 "${crowd[@]}"
    PAPI_VERBOSE=1 expect_status 1 simnode hsx ./count 0 tallymark:::FLOPS_DP 2>error
    expect_text error 'FLOPS_DP: Event does not exist'
    expect_text error 'tallymark: FLOPS_DP: .*[Hh]aswell|tallymark: FLOPS_DP: .*CPU'
fi

stand_in_memory
papi_native_avail -i tallymark::: >events
for wanted in PAGE_FAULTS MEM_READ_BYTES UNCORE_IMC_CAS_COUNT_READ 'Units: bytes' :socket=0 :box=0; do
    expect_text events "$wanted"
done
expect_counts '$1 >= 5000 && $1 < 5040 && $2 >= 64 * 5000 && $3 == 0 && $4 >= 64 * 5000 && $5 == 0' \
    ./count 5000 tallymark:::{PAGE_FAULTS,MEM_READ_BYTES:socket=0,MEM_WRITE_BYTES} \
    tallymark:::UNCORE_IMC_CAS_COUNT_READ:{box=0,socket=0:box=1}
expect_status 1 ./count 0 tallymark:::MEM_READ_BYTES:socket=99

# Without root, the uncore is refused until the daemon runs.
. "$top_srcdir/tests/daemon/privilege.sh"
need setpriv
need_root_and_refused_users
cp -L "$papi"/libpapi.so.[0-9].[0-9] "$PAPI_TALLYMARK_ROOT/libtallymark-backend.so.1" .
chmod -R a+rX .
as_user=(env LD_LIBRARY_PATH="$PWD" PAPI_TALLYMARK_ROOT="$PWD" TALLYMARK_DAEMON="$PWD/socket"
    setpriv --reuid 61001 --regid 61001 --clear-groups)
PAPI_VERBOSE=1 expect_status 1 "${as_user[@]}" ./count 0 tallymark:::MEM_READ_BYTES 2>error
expect_text error tallymarkd
tallymarkd --socket "$scratch/socket" &
at_exit kill_jobs
await_daemon
expect_counts '$1 >= 5000 && $1 < 5040 && $2 >= 64 * 5000' \
    "${as_user[@]}" ./count 5000 tallymark:::{PAGE_FAULTS,MEM_READ_BYTES}
