AC_PREREQ([2.69])
AC_INIT([tallymark], [0.1.0])
AC_CONFIG_SRCDIR([markers/tallymark.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Werror -Wno-portability])
AM_SILENT_RULES([yes])
AC_CANONICAL_HOST

AC_PROG_CC
TMK_CHECK_COMPILER
AC_PROG_CXX
AC_PROG_FC([gfortran flang-new flang ifx])
AM_PROG_AS
AM_PROG_AR
LT_INIT([pic-only])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AS_CASE([$host_os], [linux*], [], [AC_MSG_ERROR([tallymark needs Linux])])
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.0])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.11])
AC_CHECK_HEADER([perfmon/pfmlib_perf_event.h], [],
                [AC_MSG_ERROR([libpfm4 was not found (Debian: libpfm4-dev)])])

AC_CHECK_HEADERS([sys/sdt.h])
TMK_FEATURE([Trace probes], [$ac_cv_header_sys_sdt_h], [needs sys/sdt.h (Debian: systemtap-sdt-dev)])

TMK_CHECK_FORTRAN
TMK_CHECK_MPI
TMK_CHECK_PAPI
TMK_CHECK_DAEMON
TMK_CHECK_INSTRUMENT
TMK_CHECK_SAMPLING
TMK_CHECK_ADAPTERS
TMK_CHECK_MANUAL
TMK_CHECK_PEERS

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
TMK_PRINT_FEATURES
