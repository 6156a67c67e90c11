#!/bin/bash
. "${top_srcdir:?}/tests/markers/lib.sh"

for off in 0 ' 0 ' $'0\r' OFF No false; do
    TALLYMARK_ENABLE=$off scenario process simple
    [[ ! -s table && ! -e profile.json ]] || fail "'$off' left measuring on"
done
TALLYMARK_ENABLE=maybe scenario process simple
lines_with 1 'TALLYMARK_ENABLE is neither'

TALLYMARK_EVENTS=page-fualts,task-clock scenario process simple
lines_with 1 "page-fualts.*page-faults"
holds 'row("simple").events["task-clock"].value >= 0'
holds 'row("simple").bytes.reason | test("add roofline to TALLYMARK_EVENTS")'
TALLYMARK_EVENTS=roofline scenario process simple
expect_no_text profile.json 'add roofline'

TALLYMARK_OUTPUT=$' profile.json\r' scenario process simple
holds 'row("simple").calls == 1'

for output in /no/such/folder/p.json /dev/full; do
    TALLYMARK_OUTPUT=$output scenario process simple
    expect_text table '^ *simple'
    lines_with 1 'NOT saved'
done

# A default name never replaces a file, not even of a job with the same number.
mkdir jobs
for _ in 1 2 3; do SLURM_JOB_ID=77 SLURM_STEP_ID=0 TALLYMARK_OUTPUT=jobs scenario process simple; done
(cd jobs && unset TALLYMARK_OUTPUT && "$programs/process" simple 2>/dev/null)
[[ $(find jobs -type f | grep -c 'process\..*\.tallymark\.json$') == 4 ]] || fail "$(ls jobs)"

# Ranks that lack the MPI layer keep a profile each.
if command -v mpirun >/dev/null; then
    scenario "$(command -v mpirun)" -n 2 "$programs/process" simple
    [[ -s profile.rank0.json && -s profile.rank1.json ]] || fail "$(ls)"
    expect_text table 'tallymark-mpi'
fi

# Nobody reads standard error, and the exit status is still the program's.
mkfifo pipe
exec 8<>pipe
exec 9>pipe 8<&-
expect_status 0 "$programs/process" simple 2>&9
holds 'row("simple").calls == 1'
