# Where tallymarkd's systemd units go. The default stays inside the prefix, so it needs no root.
AC_DEFUN([TMK_CHECK_DAEMON], [
AC_ARG_WITH([systemdsystemunitdir],
            [AS_HELP_STRING([--with-systemdsystemunitdir=DIR],
                            [folder for systemd units @<:@PREFIX/lib/systemd/system@:>@])])
AS_CASE([$with_systemdsystemunitdir],
        [''|yes], [with_systemdsystemunitdir='${prefix}/lib/systemd/system'],
        [no], [with_systemdsystemunitdir='${pkgdatadir}/systemd'])
AC_SUBST([systemdsystemunitdir], [$with_systemdsystemunitdir])])
