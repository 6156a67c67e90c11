#!/bin/bash
# Clones the last commit, installs it as an ordinary user, deletes the clone, and uses what is left.
. "${top_srcdir:?}/tests/lib.sh"
need git cmake jq mpif90 autoreconf help2man
[[ -e $top_srcdir/.git ]] || skip "this is not a git checkout"

git clone --quiet "file://$top_srcdir" clone
as_user=(env -u MAKEFLAGS -u MAKELEVEL HOME="$scratch" CFLAGS=-O0)
if ((EUID == 0)); then
    chown -R nobody .
    as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups "${as_user[@]}")
fi
"${as_user[@]}" sh -ec "cd clone; autoreconf --install; ./configure --disable-dependency-tracking --prefix='$scratch/prefix'; make -j2; make install" \
    >log 2>&1 || fail "$(tail -30 log)"
rm -rf clone
bash "$top_srcdir/tests/install/use.sh" "$scratch/prefix"
