# Other tools that `make bench` compares with, where pkg-config finds them.
AC_DEFUN([TMK_CHECK_PEERS], [
AC_OPENMP
PKG_CHECK_MODULES([GPTL], [gptl], [AC_DEFINE([HAVE_GPTL], [1], [Benchmarks may call GPTL.])], [:])
PKG_CHECK_MODULES([CALIPER], [caliper],
                  [AC_DEFINE([HAVE_CALIPER], [1], [Benchmarks may call Caliper.])], [:])])
