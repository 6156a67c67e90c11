# Man pages are made from --help. A tarball brings them ready-made.
AC_DEFUN([TMK_CHECK_MANUAL], [
AC_CHECK_PROG([HELP2MAN], [help2man], [help2man])
tmk_manual=no
AS_IF([test -f "$srcdir/packaging/tallymark.1" || test "$HELP2MAN,$cross_compiling" = help2man,no],
      [tmk_manual=yes])
AM_CONDITIONAL([HAVE_MANUAL], [test $tmk_manual = yes])
TMK_FEATURE([Man pages], [$tmk_manual], [needs help2man, or a tarball])])
