! The tallymark module. tallymark.h says what each subroutine does.
!
! It holds only interfaces to the C library. With a compiler other than the one that built tallymark,
! compile this file to get its .mod; there is nothing more to link. Compiled with
! -DTALLYMARK_DISABLE, it holds empty subroutines instead: link its object in place of the library.
module tallymark
  use, intrinsic :: iso_c_binding, only: c_int
  implicit none
  private :: c_int

  integer, parameter :: tallymark_error_argument = -1, tallymark_error_not_open = -2, &
                        tallymark_error_limit = -3, tallymark_error_busy = -4, &
                        tallymark_error_unknown = -5, tallymark_error_not_measured = -6, &
                        tallymark_error_write = -7

  integer, parameter :: tallymark_thread = 0, tallymark_cpu = 1, tallymark_all_cpus = 2
  integer, parameter :: tallymark_estimate = 1, tallymark_lower_bound = 2, &
                        tallymark_upper_bound = 4, tallymark_scaled = 8, &
                        tallymark_incomplete = 16, tallymark_shared = 32, tallymark_unresolved = 64

  ! Two bind(c) types with the same name and components are one type, so this is mpi_f08's.
  type, bind(c), private :: MPI_Comm
    integer(c_int) :: MPI_VAL
  end type

  interface tallymark_begin
    procedure tallymark_f_begin
  end interface
  interface tallymark_end
    procedure tallymark_f_end
  end interface
  interface tallymark_handle
    procedure tallymark_f_handle
  end interface
  interface tallymark_begin_handle
    procedure tallymark_f_begin_handle
  end interface
  interface tallymark_end_handle
    procedure tallymark_f_end_handle
  end interface
  interface tallymark_begin_process
    procedure tallymark_f_begin_process
  end interface
  interface tallymark_end_process
    procedure tallymark_f_end_process
  end interface
  interface tallymark_read
    procedure tallymark_f_read
  end interface
  interface tallymark_read_thread
    procedure tallymark_f_read_thread
  end interface
  interface tallymark_read_metric
    procedure tallymark_f_read_metric
  end interface
  interface tallymark_mpi_report
    procedure tallymark_mpi_report, tallymark_mpi_report_f08
  end interface
  interface tallymark_strerror
    procedure tallymark_f_strerror
  end interface
  interface tallymark_add_work
    procedure tallymark_f_add_real64
    procedure tallymark_f_add_real32
    procedure tallymark_f_add_int64
    procedure tallymark_f_add_int32
  end interface
  interface tallymark_name_array
    procedure tallymark_f_name_int64
    procedure tallymark_f_name_int32
  end interface
  interface tallymark_report
    procedure tallymark_f_report
    procedure tallymark_f_print
  end interface
  interface tallymark_counter_open
    procedure tallymark_f_counter_open
  end interface
  interface tallymark_counter_start
    procedure tallymark_f_counter_start
  end interface
  interface tallymark_counter_stop
    procedure tallymark_f_counter_stop
  end interface
  interface tallymark_counter_reset
    procedure tallymark_f_counter_reset
  end interface
  interface tallymark_counter_free
    procedure tallymark_f_counter_free
  end interface
  interface tallymark_counter_read
    procedure tallymark_f_counter_read
  end interface
  interface tallymark_counter_describe
    procedure tallymark_f_counter_describe
  end interface
  interface tallymark_counter_error
    procedure tallymark_f_counter_error
  end interface

#ifdef TALLYMARK_DISABLE
#define WHEN_ON(statement)
#define WHEN_OFF(statement) statement
contains
#else
#define WHEN_ON(statement) statement
#define WHEN_OFF(statement)
interface
#endif

  subroutine tallymark_f_begin(name, status)
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    character(len=*), intent(in) :: name
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = 0)
  end subroutine

  subroutine tallymark_f_end(name, status)
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    character(len=*), intent(in) :: name
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = 0)
  end subroutine

  subroutine tallymark_f_begin_process(name, status)
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    character(len=*), intent(in) :: name
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = 0)
  end subroutine

  subroutine tallymark_f_end_process(name, status)
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    character(len=*), intent(in) :: name
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = 0)
  end subroutine

  subroutine tallymark_f_add_real64(flops, bytes, status)
    use, intrinsic :: iso_c_binding, only: c_double, c_int
    implicit none
    real(c_double), intent(in) :: flops, bytes
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = 0)
  end subroutine

  subroutine tallymark_f_add_real32(flops, bytes, status)
    use, intrinsic :: iso_c_binding, only: c_float, c_int
    implicit none
    real(c_float), intent(in) :: flops, bytes
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = 0)
  end subroutine

  subroutine tallymark_f_add_int64(flops, bytes, status)
    use, intrinsic :: iso_c_binding, only: c_int, c_int64_t
    implicit none
    integer(c_int64_t), intent(in) :: flops, bytes
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = 0)
  end subroutine

  subroutine tallymark_f_add_int32(flops, bytes, status)
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    integer(c_int), intent(in) :: flops, bytes
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = 0)
  end subroutine

  subroutine tallymark_f_handle(name, handle, status)
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    character(len=*), intent(in) :: name
    integer(c_int), intent(out) :: handle
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(handle = 1)
    WHEN_OFF(if (present(status)) status = 0)
  end subroutine

  subroutine tallymark_f_begin_handle(handle, status)
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    integer(c_int), intent(in) :: handle
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = 0)
  end subroutine

  subroutine tallymark_f_end_handle(handle, status)
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    integer(c_int), intent(in) :: handle
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = 0)
  end subroutine

  subroutine tallymark_f_read(name, calls, seconds, flops, bytes, status)
    use, intrinsic :: iso_c_binding, only: c_double, c_int, c_int64_t
    implicit none
    character(len=*), intent(in) :: name
    integer(c_int64_t), intent(out), optional :: calls
    real(c_double), intent(out), optional :: seconds, flops, bytes
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = tallymark_error_not_measured)
  end subroutine

  subroutine tallymark_f_read_thread(name, calls, seconds, flops, bytes, status)
    use, intrinsic :: iso_c_binding, only: c_double, c_int, c_int64_t
    implicit none
    character(len=*), intent(in) :: name
    integer(c_int64_t), intent(out), optional :: calls
    real(c_double), intent(out), optional :: seconds, flops, bytes
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = tallymark_error_not_measured)
  end subroutine

  subroutine tallymark_f_read_metric(name, metric, value, status)
    use, intrinsic :: iso_c_binding, only: c_double, c_int
    implicit none
    character(len=*), intent(in) :: name, metric
    real(c_double), intent(out) :: value
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = tallymark_error_not_measured)
  end subroutine

  subroutine tallymark_f_report(path, status)
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    character(len=*), intent(in) :: path
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = 0)
  end subroutine

  subroutine tallymark_f_print(status)
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = 0)
  end subroutine

  subroutine tallymark_f_strerror(error, text)
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    integer(c_int), intent(in) :: error
    character(len=*), intent(out) :: text
    WHEN_OFF(text = 'tallymark is compiled out')
  end subroutine

  ! The array may have any type and rank.
  subroutine tallymark_f_name_int64(name, array, bytes, status)
    use, intrinsic :: iso_c_binding, only: c_int, c_int64_t
    implicit none
    character(len=*), intent(in) :: name
    type(*), dimension(*) :: array
#ifdef __GFORTRAN__
    !GCC$ ATTRIBUTES NO_ARG_CHECK :: array
#elif defined(__INTEL_COMPILER)
    !DEC$ ATTRIBUTES NO_ARG_CHECK :: array
#else
    !DIR$ IGNORE_TKR (r) array
#endif
    integer(c_int64_t), intent(in) :: bytes
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = 0)
  end subroutine

  subroutine tallymark_f_name_int32(name, array, bytes, status)
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    character(len=*), intent(in) :: name
    type(*), dimension(*) :: array
#ifdef __GFORTRAN__
    !GCC$ ATTRIBUTES NO_ARG_CHECK :: array
#elif defined(__INTEL_COMPILER)
    !DEC$ ATTRIBUTES NO_ARG_CHECK :: array
#else
    !DIR$ IGNORE_TKR (r) array
#endif
    integer(c_int), intent(in) :: bytes
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = 0)
  end subroutine

  subroutine tallymark_f_counter_open(events, counter, scope, id, status)
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    character(len=*), intent(in) :: events
    integer(c_int), intent(out) :: counter
    integer(c_int), intent(in), optional :: scope, id
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(counter = tallymark_error_not_measured)
    WHEN_OFF(if (present(status)) status = tallymark_error_not_measured)
  end subroutine

  subroutine tallymark_f_counter_start(counter, status)
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    integer(c_int), intent(in) :: counter
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = 0)
  end subroutine

  subroutine tallymark_f_counter_stop(counter, status)
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    integer(c_int), intent(in) :: counter
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = 0)
  end subroutine

  subroutine tallymark_f_counter_reset(counter, status)
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    integer(c_int), intent(in) :: counter
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = 0)
  end subroutine

  subroutine tallymark_f_counter_free(counter, status)
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    integer(c_int), intent(in) :: counter
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = 0)
  end subroutine

  subroutine tallymark_f_counter_read(counter, values, capacity, count, coverage, marks, status)
    use, intrinsic :: iso_c_binding, only: c_double, c_int
    implicit none
    integer(c_int), intent(in) :: counter, capacity
    real(c_double), intent(out) :: values(capacity)
    real(c_double), intent(out), optional :: coverage(capacity)
    integer(c_int), intent(out), optional :: count, marks(capacity), status
    WHEN_OFF(if (present(count)) count = 0)
    WHEN_OFF(if (present(status)) status = tallymark_error_not_measured)
  end subroutine

  subroutine tallymark_f_counter_describe(counter, index, name, reason, status)
    use, intrinsic :: iso_c_binding, only: c_int
    implicit none
    integer(c_int), intent(in) :: counter, index
    character(len=*), intent(out) :: name
    character(len=*), intent(out), optional :: reason
    integer(c_int), intent(out), optional :: status
    WHEN_OFF(name = '')
    WHEN_OFF(if (present(status)) status = tallymark_error_not_measured)
  end subroutine

  subroutine tallymark_f_counter_error(text)
    implicit none
    character(len=*), intent(out) :: text
    WHEN_OFF(text = 'tallymark is compiled out')
  end subroutine

  ! These two are in tallymark-mpi.
  subroutine tallymark_mpi_report(comm, path, status)
    implicit none
    integer, intent(in) :: comm
    character(len=*), intent(in), optional :: path
    integer, intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = 0)
  end subroutine

  subroutine tallymark_mpi_report_f08(comm, path, status)
    WHEN_ON(import :: MPI_Comm)
    implicit none
    type(MPI_Comm), intent(in) :: comm
    character(len=*), intent(in), optional :: path
    integer, intent(out), optional :: status
    WHEN_OFF(if (present(status)) status = 0)
  end subroutine

#ifndef TALLYMARK_DISABLE
end interface
#endif
end module
