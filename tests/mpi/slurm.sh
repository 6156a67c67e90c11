#!/bin/bash
# A real Slurm with two nodes: a job started by srun, and one ended by scancel.
# shellcheck source=tests/mpi/cluster.sh
source "${top_srcdir:?}/tests/mpi/cluster.sh"
PATH=$PATH:/usr/sbin
need slurmctld slurmd srun scancel munged
grep -qE '^ *0 +0 +4294967295' /proc/self/uid_map || skip "Slurm needs the real root to set groups"
unset "${!SLURM_@}"
chmod 755 .
mkdir state munge spool-node1 spool-node2

head -c 64 /dev/urandom >munge/key
chmod 600 munge/key
munged --foreground --force --key-file="$PWD/munge/key" --socket="$PWD/munge/socket" \
    --pid-file="$PWD/munge/pid" --seed-file="$PWD/munge/seed" 2>munged.log &
await test -S munge/socket

export SLURM_CONF=$PWD/slurm.conf
cat >slurm.conf <<CONF
ClusterName=test
SlurmctldHost=head(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$PWD/munge/socket
StateSaveLocation=$PWD/state
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd-%n.pid
SlurmdSpoolDir=$PWD/spool-%n
TmpFS=$PWD/tmp-%n
SlurmdLogFile=$PWD/%n.log
PlugStackConfig=/dev/null
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/linear
SlurmdParameters=config_overrides
KillWait=1
NodeName=node1 NodeAddr=127.0.0.1 Port=17001 CPUs=2
NodeName=node2 NodeAddr=127.0.0.1 Port=17002 CPUs=2
PartitionName=all Nodes=node1,node2 Default=YES
CONF
# Slurm looks up addresses only for a family that has one besides 127.0.0.1.
ip address add 127.0.0.9/8 dev lo
slurmctld -D 2>slurmctld.log >&2 &
await scontrol ping
for node in node1 node2; do
    ./enter-node $node exec slurmd -D -N $node >/dev/null 2>&1 &
done
both_idle() { [[ $(sinfo -h -t idle -o %D) == 2 ]]; }
await both_idle

check() {
    local srun=(timeout 100 srun -N 2 -n 4 --mpi=pmi2)
    if [[ $mpi == openmpi ]]; then
        srun --mpi=list 2>&1 | grep -q pmix || return 0
        srun[-1]=--mpi=pmix
    fi
    build scenarios
    "${srun[@]}" ./scenarios common 2>err </dev/null || fail "srun failed: $(<err)"
    expect_tables 1
    expect_json ./*.json '.job | .ranks == 4 and .nodes == 2 and .complete'
    expect_no_checkpoints
    rm ./*.json

    # Nothing is set: not the path, and not the time between checkpoints.
    "${srun[@]}" -J doomed ./scenarios endless pids 2>err </dev/null &
    await compgen -G '*.checkpoints'
    local folder job
    folder=$(echo ./*.checkpoints)
    await recovers "${folder%.checkpoints}" 'row("open/step").ranks == 4'
    job=$(squeue -h -n doomed -o %i)
    [[ $folder == *"$job".0* ]] || fail "$folder is not named after job $job"
    scancel "$job"
    ! wait $! || fail "the cancelled job succeeded"
    expect_text err CANCELLED

    recover "${folder%.checkpoints}"
    expect_json recovered.json '(.job | .ranks == 4 and .nodes == 2 and .complete == false) and
        (row("open") | .ranks == 4 and .seconds.min > 0) and row("open/step").flops.value > 0'
    tallymark report "${folder%.checkpoints}"
    await both_idle
}
for_each_mpi check
