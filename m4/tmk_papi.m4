# PAPI's headers serve two features. The PAPI component needs neither: it is built by PAPI.
AC_DEFUN([TMK_CHECK_PAPI], [
AC_ARG_WITH([papi], [AS_HELP_STRING([--with-papi=PREFIX], [where PAPI is installed])])
AS_CASE([$with_papi],
  [no], [],
  [yes|''], [PAPI_LIBDIR=`$PKG_CONFIG --variable=libdir papi 2>/dev/null`
             PAPI_CFLAGS=`$PKG_CONFIG --cflags papi 2>/dev/null`],
  [PAPI_LIBDIR=$with_papi/lib PAPI_CFLAGS=-I$with_papi/include])
PAPI_LDFLAGS=${PAPI_LIBDIR:+-L$PAPI_LIBDIR}
AC_SUBST([PAPI_CFLAGS])
AC_SUBST([PAPI_LDFLAGS])

tmk_have_papi=no tmk_have_sde=no
tmk_saved_cppflags=$CPPFLAGS tmk_saved_ldflags=$LDFLAGS
CPPFLAGS="$CPPFLAGS $PAPI_CFLAGS" LDFLAGS="$LDFLAGS $PAPI_LDFLAGS"
AS_IF([test "$with_papi" != no], [
  AC_CHECK_HEADER([papi.h], [AC_CHECK_LIB([papi], [PAPI_library_init], [tmk_have_papi=yes])])
  AC_CHECK_HEADER([sde_lib.h],
                  [AC_CHECK_LIB([sde], [papi_sde_register_counter_cb], [tmk_have_sde=yes])])])
AS_IF([test $tmk_have_papi = yes], [
  AC_COMPUTE_INT([tmk_papi_version], [PAPI_VERSION >> 16], [#include <papi.h>])
  AC_DEFINE_UNQUOTED([TMK_LIBPAPI],
                     ["libpapi.so.$((tmk_papi_version / 256)).$((tmk_papi_version % 256))"],
                     [The PAPI library to load, if PAPI is a counter source.])
  AC_DEFINE_UNQUOTED([TMK_LIBPAPI_FOLDER], ["$PAPI_LIBDIR"], [Where it was found.])])
CPPFLAGS=$tmk_saved_cppflags LDFLAGS=$tmk_saved_ldflags

AM_CONDITIONAL([HAVE_PAPI], [test $tmk_have_papi = yes])
AM_CONDITIONAL([HAVE_SDE], [test $tmk_have_sde = yes])
TMK_FEATURE([PAPI events in regions], [$tmk_have_papi], [install PAPI or give --with-papi=PREFIX])
TMK_FEATURE([events for a stock PAPI], [$tmk_have_sde], [needs PAPI 7 with its sde component])
])
