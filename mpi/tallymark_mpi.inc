! The collective mid-run report, for the specification part of a module that uses iso_c_binding.
! It needs no MPI module, and needs tallymark-mpi at link time only if it is called.
!
!   call tallymark_mpi_report(comm [, path] [, status])

! Two bind(c) types with the same name and components are one type, so this is mpi_f08's.
type, bind(c), private :: MPI_Comm
   integer(c_int) :: MPI_VAL
end type MPI_Comm

public :: tallymark_mpi_report
private :: tallymark_mpi_report_f08
interface tallymark_mpi_report
   subroutine tallymark_mpi_report(comm, path, status)
      implicit none
      integer, intent(in) :: comm
      character(len=*), intent(in), optional :: path
      integer, intent(out), optional :: status
   end subroutine tallymark_mpi_report
   subroutine tallymark_mpi_report_f08(comm, path, status)
      import :: MPI_Comm
      implicit none
      type(MPI_Comm), intent(in) :: comm
      character(len=*), intent(in), optional :: path
      integer, intent(out), optional :: status
   end subroutine tallymark_mpi_report_f08
end interface tallymark_mpi_report
