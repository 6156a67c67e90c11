# shellcheck shell=bash
# Sourced in place of tests/mpi/lib.sh. Restarts the test as root of a private world, with only a
# loopback network and an empty /dev/shm, in which nothing outlives it. Its hosts head, node1, node2
# and node3 are namespaces with their own host names.
if [[ -z ${inside_cluster-} ]]; then
    isolate=(unshare --mount --net --uts --ipc --pid --fork --kill-child --mount-proc)
    ((EUID == 0)) || isolate+=(--map-root-user)
    if ! command -v ip >/dev/null || ! "${isolate[@]}" true; then
        echo "skipped: it needs namespaces and iproute2" >&2
        exit 77
    fi
    inside_cluster=yes exec "${isolate[@]}" bash "$0"
fi
# shellcheck source=tests/mpi/lib.sh
source "${top_srcdir:?}/tests/mpi/lib.sh"

ip link set lo up
hostname head
printf '127.0.0.%s\n' '1 localhost head' '2 node1' '3 node2' '4 node3' >hosts
mount --bind hosts /etc/hosts
mount -t tmpfs none /dev/shm

# Stands in for ssh.
cat >enter-node <<'SCRIPT'
#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
node=$1
shift
mkdir -p "$scratch/tmp-$node"
TMPDIR=$scratch/tmp-$node exec unshare --uts sh -c "hostname $node; $*"
SCRIPT
chmod +x enter-node
export scratch

export OMPI_MCA_plm_rsh_agent=$scratch/enter-node OMPI_MCA_btl=self,tcp OMPI_MCA_rtc=^hwloc
export OMPI_MCA_hwloc_base_binding_policy=none
export HYDRA_LAUNCHER=ssh HYDRA_LAUNCHER_EXEC=$scratch/enter-node
