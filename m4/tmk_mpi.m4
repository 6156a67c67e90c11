# libtallymark-mpi finds the program's MPI at run time, so building it needs none. MPICC and MPIFC
# build the examples, and HAVE_MPI says that MPICC works.
AC_DEFUN([TMK_CHECK_MPI], [
AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [leave out libtallymark-mpi])])
AC_ARG_VAR([MPICC], [MPI C compiler])
AC_ARG_VAR([MPIFC], [MPI Fortran compiler])
AC_CHECK_SIZEOF([void *])
tmk_mpi=no
AS_IF([test "$with_mpi" = no], [tmk_mpi_remedy="configure without --without-mpi"],
      [test "$ac_cv_sizeof_void_p" != 8], [tmk_mpi_remedy="it needs a 64-bit target"], [
  tmk_mpi_remedy="load an MPI module or set MPICC (Debian: libopenmpi-dev)"
  AC_CHECK_PROGS([MPICC], [mpicc mpiicx])
  AC_CHECK_PROGS([MPIFC], [mpifort mpif90 mpiifx])
  tmk_saved_CC=$CC
  CC=${MPICC:-$CC}
  AC_MSG_CHECKING([whether $CC links MPI programs])
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]],
                                  [[MPI_Request request; MPI_Ibarrier(MPI_COMM_WORLD, &request);]])],
                 [tmk_mpi=yes MPICC=$CC])
  AC_MSG_RESULT([$tmk_mpi])
  CC=$tmk_saved_CC])
AS_IF([test "$with_mpi:$tmk_mpi" = yes:no], [AC_MSG_ERROR([no MPI: $tmk_mpi_remedy])])
AM_CONDITIONAL([HAVE_MPI], [test "$tmk_mpi" = yes])
TMK_FEATURE([MPI], [$tmk_mpi], [$tmk_mpi_remedy])])
