AC_DEFUN([TMK_CHECK_SAMPLING], [
AC_ARG_WITH([libdw], [AS_HELP_STRING([--without-libdw], [leave out the source lines of samples])])
tmk_have_dw=no
AS_IF([test "$with_libdw" != no], [PKG_CHECK_MODULES([DW], [libdw], [tmk_have_dw=yes], [:])])
AS_IF([test "$with_libdw:$tmk_have_dw" = yes:no], [AC_MSG_ERROR([libdw was not found])])
AS_IF([test "$tmk_have_dw" = yes], [AC_DEFINE([HAVE_LIBDW], [1], [Samples get source lines])])
TMK_FEATURE([source lines of samples], [$tmk_have_dw], [install libdw (Debian: libdw-dev)])

dnl The tests check the simulated node against PAPI.
AC_CHECK_LIB([papi], [PAPI_read], [tmk_have_papi_reader=yes], [tmk_have_papi_reader=no])
AM_CONDITIONAL([HAVE_PAPI_READER], [test "$tmk_have_papi_reader" = yes])
])
