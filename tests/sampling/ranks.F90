! Each rank first touches two named arrays, of different types and ranks.
program ranks
  use, intrinsic :: iso_fortran_env, only: int8, int64, real64
  use, intrinsic :: iso_c_binding, only: c_int, c_long
  use mpi
  use tallymark
  implicit none
  real(real64), allocatable :: field(:, :, :)
  integer(int8), allocatable :: mask(:)
  character(len=16) :: padded = 'mask'
  integer :: status

  interface
    function prctl(option, a, b, c, d) bind(c)
      import :: c_int, c_long
      implicit none
      integer(c_int), value :: option
      integer(c_long), value :: a, b, c, d
      integer(c_int) :: prctl
    end function
  end interface
  integer(c_int), parameter :: disable_huge_pages = 41

  if (prctl(disable_huge_pages, 1_c_long, 0_c_long, 0_c_long, 0_c_long) /= 0) error stop 'prctl'
  call MPI_Init(status)
  allocate (field(512, 40, 50), mask(4096*500))
  call tallymark_name_array('field', field, 8*size(field, kind=int64))
  call tallymark_name_array(padded, mask, size(mask), status)
  if (status /= 0) error stop 'naming failed'
  call tallymark_name_array('bad', mask, -1, status)
  if (status /= tallymark_error_argument) error stop 'a negative size was taken'

  call tallymark_begin('fill')
  call fill(field, mask)
  call tallymark_end('fill')
  if (sum(field) + mask(1) < 1) error stop 'the arrays were not filled'
  call MPI_Finalize(status)

contains

  subroutine fill(reals, bytes)
    real(real64), intent(out) :: reals(:, :, :)
    integer(int8), intent(out) :: bytes(:)
    integer :: i
    reals = 1.5
    do i = 1, size(bytes), 64
      bytes(i) = 1
    end do
  end subroutine
end program
