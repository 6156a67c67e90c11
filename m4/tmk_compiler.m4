# The source is C23. Clang is what builds the fuzzers and the arm64 guest.
AC_DEFUN([TMK_CHECK_COMPILER], [
AC_MSG_CHECKING([whether $CC is GCC 16, Clang 22 or later])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#if __GNUC__ < 16 && __clang_major__ < 22
#error too old
#endif
]])], [AC_MSG_RESULT([yes])], [
  AC_MSG_RESULT([no])
  tmk_compiler=`$CC --version 2>&1 | sed 1q`
  AC_MSG_ERROR([tallymark needs GCC 16 or Clang 22, and this is $tmk_compiler.
Name another with CC=. The programs that you measure may use any compiler.])])])
