# shellcheck shell=bash
# Sourced after tests/lib.sh by tests that use the arm64 guest: a real kernel and PMU driver under
# QEMU, with this tree cross-built for it. Skips where that cannot be had. See docs/testing.md.
need qemu-system-aarch64 clang aarch64-linux-gnu-gcc apt-get dpkg-deb cpio flock
[[ ! -e ${top_srcdir:?}/config.status ]] || skip "the cross build needs an unconfigured source tree"

# Debian's cross GCC is too old for C23; it supplies the linker and the start files.
guest_compiler=(clang --target=aarch64-linux-gnu)
guest_cache=${XDG_CACHE_HOME:-$HOME/.cache}/tallymark/arm64
guest_system=$guest_cache/system-1 # the number changes with the list of packages
guest_libraries=$guest_system/usr/lib/aarch64-linux-gnu
guest_build=${top_builddir:?}/tests/rigs/arm64
guest_cppflags=(-isystem "$guest_system/usr/include" -isystem "$guest_system/usr/include/aarch64-linux-gnu")
guest_ldflags=("-L$guest_libraries" "-Wl,-rpath-link,$guest_libraries")
# What goes here is the guest's file system; /bin is on its PATH, and /lib on its library path.
guest_root=${scratch:?}/guest

guest_download() (
    [[ -d $guest_system ]] && exit
    local state=$guest_cache/apt kernel package
    rm -rf "$state"
    mkdir -p "$state"/{lists/partial,cache,system} && cd "$state" && touch status || exit
    local options=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o "Dir::State::Lists=$state/lists" -o "Dir::State::status=$state/status"
        -o "Dir::Cache=$state/cache" -o Dir::Etc::SourceList="$state/sources.list"
        -o Dir::Etc::SourceParts=/dev/null -o APT::Sandbox::User=root)
    # shellcheck disable=SC2016
    apt-get indextargets --format '$(ORIGIN) $(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Identifier: Packages' | awk '$1 == "Debian" && $4 == "main" { print "deb", $2, $3, $4 }' |
        sort -u >sources.list
    apt-get "${options[@]}" update || exit
    kernel=$(apt-cache "${options[@]}" depends linux-image-cloud-arm64 |
        awk '/Depends: linux-image/ { print $2; exit }')
    apt-get "${options[@]}" download "$kernel" busybox-static libhwloc{15,-dev} libudev1 \
        libpfm4{,-dev} libjansson{4,-dev} || exit
    for package in *.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -x -C system --exclude=modules --exclude=share
    done
    mv system "$guest_system" && rm -rf "$state"
)

# make does the work once, and again only when the sources change.
guest_cross_build() (
    cd "$guest_build" || exit
    unset CC CXX FC CFLAGS LDFLAGS MAKEFLAGS MAKELEVEL LD_LIBRARY_PATH
    [[ -e Makefile ]] ||
        "$top_srcdir/configure" --host=aarch64-linux-gnu --enable-werror --disable-static \
            CC="${guest_compiler[*]}" CFLAGS=-O2 CPPFLAGS="${guest_cppflags[*]}" LDFLAGS="${guest_ldflags[*]}" \
            HWLOC_CFLAGS=' ' HWLOC_LIBS=-lhwloc JANSSON_CFLAGS=' ' JANSSON_LIBS=-ljansson \
            PKG_CONFIG_LIBDIR=/dev/null FC=no || exit
    make -j2 all tests/rigs/simnode
)

# guest_cc NAME SOURCE [FLAG]...: builds a program into the guest's /bin.
guest_cc() {
    "${guest_compiler[@]}" -std=c23 -O2 -Wall -Wextra -Werror -D_GNU_SOURCE -I"$top_srcdir" \
        -I"$top_srcdir/markers" -o "$guest_root/bin/$1" "${@:2}" \
        -L"$guest_root/lib" -Wl,-rpath-link,"$guest_root/lib" "${guest_cppflags[@]}" \
        "${guest_ldflags[@]}"
}

# guest_run CPUS [QEMU-CPU] <SCRIPT: runs the script as root under `sh -e`, and returns its status.
# What it prints is shown, and the files that it leaves in its folder arrive in the current one.
# `as_user COMMAND` drops privileges. Instruction counts are exact only with one CPU.
guest_run() {
    cat >"$guest_root/script"
    (cd "$guest_root" && find . | cpio --quiet -o -H newc -R 0:0) >"$scratch/guest.cpio"
    timeout 300 qemu-system-aarch64 -M virt -accel tcg,thread=single -cpu "${2:-cortex-a57}" \
        -smp "$1" -icount shift=0,sleep=off -m 512 -nic none -display none -monitor none \
        -serial "file:$scratch/console" -no-reboot -kernel "$guest_system"/boot/vmlinuz-* \
        -initrd "$scratch/guest.cpio" -append "console=ttyAMA0 loglevel=1 panic=-1 cryptomgr.notests"
    tr -d '\r' <"$scratch/console" | sed -n 's/^@files //p' | base64 -d | tar -xmz --no-same-owner ||
        fail "the guest did not finish:"$'\n'"$(tail -n 40 "$scratch/console")"
    cat guest.log
    return "$(<guest.status)"
}

guest_lay_out() {
    mkdir -p "$guest_root"/{bin,lib,etc,proc,sys,dev,tmp,work}
    cp "$guest_system/bin/busybox" "$guest_build"/tests/rigs/simnode{,.so} "$guest_root/bin"
    cp "$guest_build/tools/tallymark" "$guest_root/bin"
    [[ ! -e $guest_build/tools/.libs/tallymark ]] || cp "$guest_build/tools/.libs/tallymark" "$guest_root/bin"
    find "$guest_build/.libs" "$guest_libraries" -maxdepth 1 -name '*.so*' -exec cp -a -t "$guest_root/lib" {} +
    local library
    for library in ld-linux-aarch64.so.1 libc.so.6 libm.so.6 libgcc_s.so.1; do
        cp "$(aarch64-linux-gnu-gcc -print-file-name="$library")" "$guest_root/lib"
    done
    echo 'user:x:1000:1000::/work:/bin/sh' >"$guest_root/etc/passwd"
    install -m 755 "$top_srcdir/tests/rigs/guest_init" "$guest_root/init"
    chmod -R go+rX "$guest_root"
}

mkdir -p "$guest_cache" "$guest_build"
{ flock 9 && guest_download; } 9>"$guest_cache/lock" >&2 || skip "Debian's arm64 packages cannot be fetched"
{
    flock 9
    guest_cross_build >"$guest_build/log" 2>&1 ||
        fail "the cross build failed:"$'\n'"$(tail -n 40 "$guest_build/log")"
    guest_lay_out
} 9>"$guest_build/lock"
