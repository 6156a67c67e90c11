#!/bin/bash
# Jobs on three nodes, started the way a launcher starts them on a cluster.
# shellcheck source=tests/mpi/cluster.sh
source "${top_srcdir:?}/tests/mpi/cluster.sh"

# launch_on_nodes PROFILE ARGUMENTS...: two ranks on each node.
launch_on_nodes() { launch "$1" "$host_option" "$host_list" "${@:2}"; }

# Gives each node a folder of its own at ./local.
cat >with-local-disk <<'SCRIPT'
#!/bin/sh
mkdir -p "disk-$(hostname)" local
exec unshare --mount sh -c 'mount --bind "disk-$(hostname)" local && exec "$@"' sh "$@"
SCRIPT
chmod +x with-local-disk

check() {
    build scenarios
    build_plain scenarios
    host_option=-hosts host_list=node1:2,node2:2,node3:2
    [[ $mpi == mpich ]] || host_option=--hostfile host_list=$PWD/hostfile
    printf 'node%s slots=2\n' 1 2 3 >hostfile
    local whole='.job.ranks == 6 and .job.nodes == 3 and .job.complete and row("common").calls == 6'

    # The checkpoints show that the late rank will come, so the others outwait their patience.
    TALLYMARK_MPI_WAIT=1 launch_on_nodes late.json -n 6 ./scenarios late 1.5
    expect_tables 1
    expect_no_text err 'Not every rank'
    expect_json late.json "$whole"' and .total.busiest.node == "node3"'

    # With none, they give up on it, and merge through files.
    TALLYMARK_CHECKPOINT=0 TALLYMARK_MPI_WAIT=0.2 launch_on_nodes apart.json -n 6 \
        ./scenarios late_until 'apart.json.checkpoints/*.apart'
    expect_tables 1
    expect_text err 'Not every rank'
    expect_json apart.json "$whole"

    # The first node has measuring off, so it has no checkpoint until it finds the others'.
    launch_on_nodes off.json -n 2 env TALLYMARK_ENABLE=0 ./scenarios common \
        : -n 4 ./scenarios late 1.2
    expect_tables 1
    expect_json off.json '.job.unmeasured_ranks == [0, 1] and row("common").ranks == 4'

    # The launcher takes them for one node, but the ranks cannot see one another, as in containers.
    launch contained.json -n 2 ../enter-node node1 ./scenarios common \
        : -n 2 ../enter-node node2 ./scenarios late 0.2
    expect_tables 1
    expect_no_text err 'Not every rank'
    expect_json contained.json '.job | .ranks == 4 and .nodes == 2 and .complete'

    # No shared folder.
    launch_on_nodes local/job.json -n 6 ../with-local-disk ./scenarios late 0.3
    expect_tables 1
    expect_json disk-node1/job.json "$whole"

    # A whole node runs a program without tallymark.
    TALLYMARK_MPI_WAIT=1 launch_on_nodes mpmd.json -n 4 ./scenarios wildcard \
        : -n 2 ./scenarios-plain wildcard
    expect_tables 1
    expect_text out '^sum 15$'
    expect_json mpmd.json '.job.missing_ranks == [4, 5] and row("common").ranks == 4'
    expect_no_checkpoints

    ! launch_on_nodes left.json -n 6 ./scenarios leave together 2>/dev/null || fail "status 0"
    [[ $(grep -c 'For the table: tallymark report .*/left.json' err) == 1 ]] ||
        fail "not one pointer to the checkpoints: $(<err)"
    recover left.json
    expect_json recovered.json '.job.complete == false and row("common").ranks >= 2'

    # Two programs with default paths, killed.
    mkdir killed && cd killed && cp ../scenarios ocean && cp ../scenarios air
    TALLYMARK_CHECKPOINT=0.05 launch_on_nodes '' -n 4 ./ocean endless pids \
        : -n 2 ./air endless pids 2>/dev/null &
    await compgen -G '*ocean*.checkpoints'
    local folder
    folder=$(echo ./*ocean*.checkpoints)
    await recovers "$folder" 'row("open/step").ranks == 6 and .job.nodes == 3'
    xargs kill -KILL <pids 2>/dev/null || true
    ! wait $! || fail "the kill went unnoticed"
    [[ $(find ./*.checkpoints -type f ! -name '*.part' | wc -l) == 3 ]] || fail "$(ls -R)"
    rm "$folder"/*.2+2
    recover "${folder%.checkpoints}"
    expect_json recovered.json '.job.missing_ranks == [2, 3] and row("open").ranks == 4'
    ! compgen -G '/dev/shm/*tallymark*' || fail "shared memory was left behind"
    ! grep tallymark /proc/net/unix || fail "a socket was left behind"
    cd ..

    mkdir full && mount -t tmpfs -o size=4k none full && head -c 4096 /dev/zero >full/filler
    TALLYMARK_CHECKPOINT=0.02 launch_on_nodes full/job.json -n 6 ./scenarios late 0.2
    expect_tables 1
    tr -s '\n ' ' ' <err >notes
    expect_text notes 'No space left'
    [[ $(ls -A full) == filler ]] || fail "left on the full disk: $(ls -AR full)"
    umount full
}
for_each_mpi check
