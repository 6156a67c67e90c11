# shellcheck shell=bash
# Sourced by the MPI tests in place of tests/lib.sh.
: "${top_srcdir:?run the tests through make check}"
# shellcheck source=tests/lib.sh
source "$top_srcdir/tests/lib.sh"
need jq
export TALLYMARK_EVENTS=none
export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_tcp_if_include=lo UCX_TLS=self,sysv,posix
export OMPI_MCA_odls_base_sigkill_timeout=0 OMPI_MCA_osc=^ucx
# The MPI libraries leak, and load before the sanitizer's runtime.
export ASAN_OPTIONS="${ASAN_OPTIONS-}:detect_leaks=0:verify_asan_link_order=0"

sources=$top_srcdir/tests/mpi
read -ra c_flags <<<"${CFLAGS-} ${LDFLAGS-} -D_GNU_SOURCE -pthread -Wno-stringop-overflow"
c_flags+=("-I$top_srcdir" "-I$top_srcdir/markers" "-I$top_srcdir/mpi")
libraries=("-L$top_builddir/.libs" -ltallymark-mpi -ltallymark)

# use_mpi openmpi|mpich: sets mpi, mpicc, mpifort and mpirun, or fails if it is not installed.
use_mpi() {
    local suffix=.$1 sign=HYDRA
    [[ $1 == mpich ]] || sign='Open MPI|OpenRTE'
    # Only Debian names the commands after their MPI.
    command -v "mpirun$suffix" >/dev/null || ! [[ $(mpirun --version 2>&1) =~ $sign ]] || suffix=
    # shellcheck disable=SC2034
    mpi=$1 mpicc=mpicc$suffix mpifort=mpifort$suffix mpirun=mpirun$suffix
    command -v "$mpicc" >/dev/null && command -v "$mpirun" >/dev/null
}

# for_each_mpi FUNCTION: runs it for each installed MPI, in a folder of its own.
for_each_mpi() {
    local name ran=
    for name in openmpi mpich; do
        use_mpi $name || continue
        echo "== $1 with $name"
        mkdir -p "$scratch/$name" && cd "$scratch/$name"
        "$1"
        ran=yes
    done
    [[ $ran ]] || skip "neither Open MPI nor MPICH is installed"
}

# build NAME: makes ./NAME from tests/mpi/NAME.c.
build() { "$mpicc" "${c_flags[@]}" "$sources/$1.c" -o "$1" "${libraries[@]}"; }

# build_plain NAME: makes ./NAME-plain, which has no part of tallymark.
build_plain() { "$mpicc" "${c_flags[@]}" -DTALLYMARK_DISABLE "$sources/$1.c" -o "$1-plain"; }

# launch PROFILE MPIRUN-ARGUMENTS...: output goes to ./out and ./err. A hang gives status 124.
launch() {
    local profile=$1 status=0
    shift
    TALLYMARK_OUTPUT=$profile timeout -k 5 100 "$mpirun" "$@" >out 2>err </dev/null || status=$?
    [[ $status == 0 ]] || head -c 3000 err >&2
    return $status
}

# expect_tables COUNT: how many tables ./err holds.
expect_tables() {
    local found
    found=$(grep -cE '^region .* share ' err) || true
    [[ $found == "$1" ]] || fail "$found tables, not $1:"$'\n'"$(head -c 6000 err)"
}

expect_no_checkpoints() {
    local left
    left=$(find . -name '*.checkpoints')
    [[ -z $left ]] || fail "checkpoints were left behind: $(ls -R "$left")"
}

# recover PATH: what `tallymark report` makes of it, in ./recovered.json.
recover() { tallymark report --format json "$1" >recovered.json; }

# recovers PATH CONDITION: whether a jq condition holds of it yet.
recovers() { recover "$1" && (expect_json recovered.json "$2"); }
