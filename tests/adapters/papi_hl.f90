! PAPI's high-level markers from Fortran.
program marked
  implicit none
  external :: papif_hl_region_begin, papif_hl_read, papif_hl_region_end, papif_hl_stop
  character(len=32) :: padded = 'inner'
  integer :: status(4), call_number

  do call_number = 1, 3
    status = 1
    call papif_hl_region_begin(padded, status(1))
    call papif_hl_read('inner', status(2))
    call papif_hl_region_end('inner', status(3))
  end do
  call papif_hl_stop(status(4))
  if (any(status /= 0)) error stop 'a marker failed'
end program
