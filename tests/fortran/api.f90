! Every subroutine of the module, as a caller would write it.
program api
  use, intrinsic :: iso_c_binding, only: c_null_char
  use, intrinsic :: iso_fortran_env, only: int64, real32, real64
  use tallymark
  implicit none
  character(len=300) :: padded
  character(len=80) :: text
  integer :: status, handle, length, padding
  integer(int64) :: calls
  real(real64) :: seconds, flops, bytes, value

  padded = 'padded name'
  call tallymark_begin(padded)
  call tallymark_add_work(1.0_real64, 10.0_real64)
  call tallymark_add_work(2.0_real32, 20.0_real32)
  call tallymark_add_work(4_int64, 40_int64, status)
  call tallymark_add_work(8, 80, status=status)
  call tallymark_end('padded name' // c_null_char, status)
  print '(a, i0)', 'end ', status

  call tallymark_handle(padded, handle)
  call tallymark_begin_handle(handle)
  call tallymark_end_handle(handle, status)

  call tallymark_begin_process('lengths')
  do length = 1, 70
    do padding = 0, 70
      padded = repeat('x', length)
      call tallymark_begin(padded(1:length + padding))
      call tallymark_end(padded)
    end do
  end do
  call tallymark_end_process('lengths', status)

  call tallymark_end('never begun', status)
  call tallymark_strerror(status, text)
  print '(a, l1, 1x, a)', 'unmatched ', status == tallymark_error_not_open, trim(text)
  call tallymark_begin('   ', status)
  print '(a, l1)', 'blank ', status == tallymark_error_argument

  call tallymark_read('padded name  ', calls, seconds, flops, bytes, status)
  if (status == 0) print '(a, 3(1x, i0))', 'read', calls, nint(flops), nint(bytes)
  call tallymark_read_thread('padded name', flops=flops, status=status)
  if (status == 0) print '(a, i0)', 'thread ', nint(flops)
  call tallymark_read_metric('padded name', 'bytes  ', value, status)
  if (status == 0) print '(a, i0)', 'metric ', nint(value)
  padded = 'middle.json'
  call tallymark_report(padded)
  call tallymark_report()
end program
