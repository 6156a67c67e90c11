AC_DEFUN([TMK_CHECK_ADAPTERS], [
AC_ARG_VAR([PYTHON], [the Python whose headers build the module; "no" leaves it out])
AS_IF([test -z "$PYTHON" && test "$cross_compiling" = no], [AC_PATH_PROG([PYTHON], [python3])])
tmk_have_python=no
AS_IF([test -n "$PYTHON" && test "$PYTHON" != no], [
  tmk_python_headers=`"$PYTHON" -c 'import sys, sysconfig
print(sysconfig.get_path("include") if sys.version_info >= (3, 9) else "")' 2>/dev/null`
  AS_IF([test -f "$tmk_python_headers/Python.h"], [tmk_have_python=yes])])
AC_SUBST([PYTHON_CFLAGS], ["-isystem $tmk_python_headers"])
AM_CONDITIONAL([HAVE_PYTHON], [test $tmk_have_python = yes])
TMK_FEATURE([Python module], [$tmk_have_python], [needs Python 3.9 and its headers (python3-dev)])
])
