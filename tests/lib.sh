# shellcheck shell=bash
# Sourced by shell tests: moves to a scratch folder and gives the assertions.
set -euo pipefail
: "${top_srcdir:?run the tests through make check}" "${top_builddir:?}"
# Debian keeps the plain command names of each LLVM in a folder of its own.
export PATH="$top_builddir/tools:/usr/lib/llvm-22/bin:$PATH"
export LD_LIBRARY_PATH="$top_builddir/.libs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
unset "${!TALLYMARK_@}"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMP_WAIT_POLICY=passive

scratch=$(mktemp -d)
export TALLYMARK_DAEMON=$scratch/no-daemon
# Open MPI jobs that share a temporary folder make and remove one session folder in it.
export TMPDIR=$scratch
cleanup=:
# at_exit COMMAND: runs when the test ends, latest first.
at_exit() { cleanup="$1; $cleanup"; }
trap 'set +e; eval "$cleanup"; cd /; rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

skip() {
    echo "skipped: $*" >&2
    exit 77
}

need() {
    local program
    for program; do command -v "$program" >/dev/null || skip "$program is not installed"; done
}

sanitized() { [[ ${CFLAGS-} == *-fsanitize* ]]; }

# expect_json FILE CONDITION: a jq condition, with row("a/b") for the region at that path.
expect_json() {
    # shellcheck disable=SC2016
    jq -e 'def row($p): [.regions[] | select(.path == ($p | split("/")))][0] // error("no row " + $p);
           def near($x; $share): (. - $x | fabs) <= $x * $share;'" $2" "$1" >/dev/null ||
        fail "$1 does not satisfy: $2"$'\n'"$(jq -c 'del(.columns?) | del(.. | .reason?)' "$1" | head -c 6000)"
}

expect_text() { grep -qE -- "$2" "$1" || fail "$1 lacks /$2/:"$'\n'"$(head -c 6000 "$1")"; }

expect_no_text() { ! grep -E -- "$2" "$1" || fail "$1 contains /$2/"; }

# expect_status STATUS COMMAND...
expect_status() {
    local wanted=$1 status=0
    shift
    "$@" || status=$?
    [[ $status == "$wanted" ]] || fail "$* exited with $status, not $wanted"
}

# For at_exit. Unlike a saved process id, a job that was waited for cannot be somebody else by now.
kill_jobs() { jobs -p | xargs -r kill -KILL 2>/dev/null; }

# await COMMAND...: polls until it succeeds.
await() {
    local deadline=$((SECONDS + 60))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || fail "gave up waiting for: $*"
        sleep 0.02
    done
}
