# shellcheck shell=bash
# The ways to start tallymarkd, and what it links. None of this needs privilege.
. "${top_srcdir:?}/tests/lib.sh"

if ! sanitized; then
    readelf -d "$top_builddir/tools/tallymarkd" | grep NEEDED >needed
    expect_no_text <(grep -vE 'lib(c|pthread)\.so|ld-linux' needed) .
fi

# As from a Slurm prolog: ready when the command returns, and detached from its output.
tallymarkd --socket "$scratch/socket" --uid 61001 --background pid | cat
daemon=$(<pid)
at_exit "[[ ! -e $scratch/pid ]] || kill $daemon"
[[ -S socket && $(stat -c %a socket) == ?[67][67] ]] || fail "the socket is not open to all"
expect_status 2 tallymarkd --socket socket 2>errors
expect_text errors 'already listens'
kill "$daemon"
await test ! -e socket -a ! -e pid

echo precious >file
expect_status 2 tallymarkd --socket file 2>errors
expect_text file precious
expect_status 2 tallymarkd --socket "$(printf '%0200d' 0)" 2>errors
expect_text errors 'takes 1 to 107 bytes'
for bad in --total=0 --per-user=many --uid=-1 --uid= stray --nonsense; do
    expect_status 2 tallymarkd --socket socket "$bad" 2>errors
    expect_text errors "takes a number|see tallymarkd --help"
done

if command -v systemd-analyze >/dev/null; then
    mkdir -p tallymarkd.service.d
    cp "$top_srcdir/tools/daemon/tallymarkd.socket" .
    here="s|=/.*/tallymarkd|=$top_builddir/tools/tallymarkd|"
    sed "$here" "$top_builddir/tools/daemon/tallymarkd.service" >tallymarkd.service
    sed "$here" "$top_builddir/tools/daemon/pci.conf" >tallymarkd.service.d/pci.conf
    systemd-analyze verify --man=no ./tallymarkd.socket ./tallymarkd.service >complaints 2>&1 || true
    expect_no_text complaints 'tallymarkd\.|pci\.conf'
fi
