# The module holds only interfaces, so the libraries are the same with or without a compiler.
AC_DEFUN([TMK_CHECK_FORTRAN], [
tmk_fortran=no
AS_IF([test "${FC:-no}" != no], [
  tmk_fortran=yes
  AC_LANG_PUSH([Fortran])
  AC_OPENMP
  AC_LANG_POP([Fortran])
  AS_IF([test "$ac_cv_fc_compiler_gnu" = yes],
        [AC_SUBST([FORTRAN_WARNINGS], ['-Wall -Wextra -fimplicit-none $(WERROR)'])])])
AM_CONDITIONAL([HAVE_FORTRAN], [test $tmk_fortran = yes])
TMK_FEATURE([Fortran module], [$tmk_fortran], [no compiler in FC; only its source is installed])])
