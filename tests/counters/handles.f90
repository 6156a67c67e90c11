! Counters by handle from Fortran. 40 MB of fresh memory is 19 huge pages, or 10,000 small ones.
program handles
  use, intrinsic :: iso_c_binding, only: c_double
  use tallymark
  implicit none
  integer :: counter, status, count, marks(3)
  real(c_double) :: values(3), coverage(3)
  real(c_double), allocatable, volatile :: field(:)
  character(len=64) :: events = 'page-faults, task-clock'
  character(len=300) :: text

  call tallymark_counter_open(events, counter, status=status)
  if (status /= 0) stop 77
  call tallymark_counter_start(counter)
  allocate(field(5000000))
  field = 1
  call tallymark_counter_stop(counter)
  call tallymark_counter_read(counter, values, 3, count, coverage, marks, status)
  if (status /= 0 .or. count /= 2) error stop 'two values were expected'
  if (values(1) < 19 .or. values(1) > 15000 .or. values(2) <= 0) error stop 'wrong counts'
  if (values(3) == values(3) .or. any(coverage(1:2) /= 1) .or. any(marks /= 0)) error stop 'wrong extras'
  call tallymark_counter_describe(counter, 2, text)
  if (text /= 'task-clock') error stop 'wrong name'
  call tallymark_counter_reset(counter)
  call tallymark_counter_read(counter, values, 1)
  if (values(1) /= 0) error stop 'not reset'
  call tallymark_counter_free(counter)
  call tallymark_counter_start(counter, status)
  if (status /= tallymark_error_argument) error stop 'a freed handle was taken'

  call tallymark_counter_open('page-fault', counter, tallymark_thread, 0, status)
  call tallymark_counter_error(text)
  if (status /= tallymark_error_not_measured .or. index(text, 'page-faults') == 0) error stop text
  deallocate(field)
end program
