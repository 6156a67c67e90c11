AC_DEFUN([TMK_CHECK_INSTRUMENT], [
tmk_instrument=no
tmk_remedy="it is for x86-64 only"
AS_IF([test "$host_cpu" = x86_64], [
  tmk_remedy="install Zydis 4 (Debian: libzydis-dev)"
  AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeFull],
               [AC_CHECK_HEADER([Zydis/Zydis.h], [tmk_instrument=yes])])])
AS_IF([test "$tmk_instrument" = yes],
      [AC_DEFINE([HAVE_ZYDIS], [1], [Define to 1 if the Zydis 4 decoder is there.])])
AM_CONDITIONAL([HAVE_ZYDIS], [test "$tmk_instrument" = yes])
TMK_FEATURE([tallymark instrument], [$tmk_instrument], [$tmk_remedy])])
