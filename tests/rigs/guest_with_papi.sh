# shellcheck shell=bash
# Sourced after tests/rigs/guest.sh: puts PAPI, cross-built with the component, into the guest.
. "${top_srcdir:?}/tests/papi/debian_papi.sh"
guest_papi=$(debian_papi "$top_srcdir/component/papi/tallymark" --host=aarch64-linux-gnu \
    CC="aarch64-linux-gnu-gcc -Wl,-rpath-link,${guest_libraries:?}" \
    ac_cv_prog_F77= ac_cv_prog_ac_ct_F77= --with-arch=aarch64 --with-CPU=arm --with-perf-events \
    --with-ffsll --with-walltimer=clock_realtime \
    --with-virtualtimer=clock_thread_cputime_id --with-pfm-incdir="${guest_system:?}/usr/include" \
    --with-pfm-libdir="$guest_libraries") || exit
cp -a "$guest_papi"/libpapi.so* "${guest_root:?}/lib"

# guest_cc_papi NAME SOURCE [FLAG]...
guest_cc_papi() { guest_cc "$@" -isystem "$guest_papi" -lpapi; }
