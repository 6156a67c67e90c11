#!/bin/bash
# `tallymark run` before and after mpirun.
# shellcheck disable=SC2016
. "${top_srcdir:?}/tests/lib.sh"
need mpicc mpirun
[[ -e $top_builddir/.libs/libtallymark-mpi.so ]] || skip "built without MPI"
mpicc -D_GNU_SOURCE -I"$top_srcdir" -o ranks "$top_srcdir/tests/run/ranks.c"
run=(tallymark run -e page-faults)

# expect_jobs COUNT: that many profiles of 2 ranks, as many tables, and no other file.
expect_jobs() {
    local profiles=(./*.json) profile
    [[ ${#profiles[@]} == "$1" && $(grep -c '^Profile:' table) == "$1" ]] || fail "$(cat table; ls)"
    for profile in "${profiles[@]}"; do
        expect_json "$profile" '.job.ranks == 2 and .job.complete and .total.mpi_seconds.max >= 0.25 and
            (.total.events["page-faults"].value | . >= 100000 and . < 150000)'
    done
    rm "${profiles[@]}"
    [[ -z $(find . -name '*tallymark*' -o -name '*.checkpoints') ]] || fail "left behind: $(ls -A)"
}

mpirun -n 2 "${run[@]}" ./ranks 2>table
expect_jobs 1
expect_status 5 "${run[@]}" -o job.json mpirun -n 2 ./ranks 5 2>table
[[ -e job.json ]] || fail "-o was not heeded"
expect_jobs 1
"${run[@]}" -o job.json sh -c 'mpirun -n 2 ./ranks; mpirun -n 2 ./ranks' 2>table
expect_jobs 2

# A job that is killed outright still gets a table, from its checkpoints.
TALLYMARK_CHECKPOINT=0.05 "${run[@]}" -o killed.json mpirun -n 2 sh -c './ranks hang &
    until ls killed.json.checkpoints/*+2 >/dev/null 2>&1; do sleep 0.1; done
    kill -KILL $!' 2>table || true
expect_text table '^Profile:'
expect_json killed.json '.job.complete | not'
rm -r killed.json*

# Processes that never call MPI_Init keep a profile each.
mpirun -n 2 "${run[@]}" -o lone.json true
[[ -e lone.rank0.json && -e lone.rank1.json ]] || fail "a profile was lost: $(ls)"
rm lone.*.json

# Another node: a fresh environment, as ssh gives, and no way to reach the launcher's socket.
need ip
unshare -rn true || skip "no network namespace for the other node"
cat >other-node <<'EOS'
#!/bin/sh
shift
exec env -i PATH=/usr/bin:/bin HOME="$PWD" TMPDIR="$TMPDIR" sh -c "$*"
EOS
chmod +x other-node
"${run[@]}" unshare -rn sh -c 'ip link set lo up && exec "$@"' - mpirun -n 2 -H far:2 -x HOME \
    --mca oob_tcp_if_include lo --mca plm_rsh_agent "$PWD/other-node" ./ranks 2>table
expect_jobs 1
