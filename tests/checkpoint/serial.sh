#!/bin/bash
# Checkpoints of a program without MPI.
# shellcheck source=tests/mpi/lib.sh
source "${top_srcdir:?}/tests/mpi/lib.sh"
ulimit -c 0
$CC "${c_flags[@]}" "$top_srcdir/tests/checkpoint/serial_job.c" -o serial_job \
    "-L$top_builddir/.libs" -ltallymark
export TALLYMARK_OUTPUT=job.json TALLYMARK_CHECKPOINT=0.02

# start NAME HOW: returns once the open region NAME is in a checkpoint.
start() {
    rm -f go
    ./serial_job "$@" 2>err &
    await recovers job.json "row(\"$1\").seconds.max > 0"
}
at_exit kill_jobs

expect_recovered() {
    recover job.json
    expect_json recovered.json '.job.complete == false and row("done").flops.value == 5 and
        [.regions[].path[0]] == ["done", "'"$1"'"]'
}

# Each job finds the files of those before it.
start killed wait && kill -KILL $!
expect_status 137 wait $!
expect_recovered killed
first_job=$(echo job.json.checkpoints/*+1)

start terminated wait && kill -TERM $!
expect_status 143 wait $!
expect_recovered terminated

start handled handler && kill -TERM $!
expect_status 115 wait $!
expect_recovered handled

start crashed crash && touch go
expect_status 139 wait $!
expect_recovered crashed

start forked fork && touch go
expect_status 137 wait $!
expect_recovered forked

recover "$first_job"
expect_json recovered.json 'row("killed")'

mkdir elsewhere && ln -s ../go elsewhere/go
for how in wait sigwait pthread_exit chdir; do
    start "ends by $how" $how && touch go
    wait $!
    expect_no_checkpoints
    recover job.json
    expect_json recovered.json .job.complete
done

# A damaged checkpoint is named, and the older profile is not passed off in its place.
start damaged wait && kill -KILL $!
expect_status 137 wait $!
truncate -s -1 job.json.checkpoints/*+1
! tallymark report job.json 2>err || fail "a damaged checkpoint was accepted"
expect_text err 'job.json.checkpoints/.* cannot be read: its length'
rm -r job.json*

# With no setting at all, a killed job can be found and read.
unset TALLYMARK_OUTPUT TALLYMARK_CHECKPOINT
rm -f go
./serial_job default wait &
await compgen -G '*.checkpoints/*+1'
kill -KILL $!
expect_status 137 wait $!
! tallymark report . 2>err || fail "a folder was taken for a profile"
recover "$(sed -n 's/.*unfinished job in that folder is //p' err)"
expect_json recovered.json '.job.complete == false'
rm -r ./*.checkpoints

TALLYMARK_CHECKPOINT=soon ./serial_job x brief 2>err
expect_text err 'TALLYMARK_CHECKPOINT=soon is not a number of seconds'

TALLYMARK_CHECKPOINT=0 ./serial_job x wait &
sleep 0.3
expect_no_checkpoints
kill -KILL $!

# No room for any file: the job and its table are unharmed.
(ulimit -f 0 && TALLYMARK_CHECKPOINT=0.01 ./serial_job x brief 2>&1) | cat >err
expect_tables 1
expect_no_checkpoints

# Leaving the node's memory, as MPI_Finalize does, keeps the budget of descriptors right.
PMIX_NAMESPACE=$scratch PMIX_RANK=0 TALLYMARK_CHECKPOINT=0 ./serial_job x finalize

# Three ranks of a large job share one file, which the last keeps fresh when the others are dead.
export TALLYMARK_OUTPUT=large.json TALLYMARK_CHECKPOINT=0.02 PMIX_NAMESPACE=$scratch
ranks=()
for rank in 0 1 2; do
    PMIX_RANK=$rank ./serial_job open rank &
    ranks+=($!)
done
await recovers large.json 'row("open").ranks == 3'
kill -KILL "${ranks[@]:0:2}"
await recovers large.json 'row("open").seconds | .max > .min + 0.3'
kill -KILL "${ranks[2]}"
wait
expect_json recovered.json 'row("done").flops.value == 15 and .job.missing_ranks == [range(3; 5000)]'
[[ $(compgen -G 'large.json.checkpoints/*[0-9]' | wc -l) == 1 ]] || fail "more than one file"
