! The same regions as likwid.c, through LIKWID's Fortran module.
program marked
  use likwid
  implicit none
  character(len=32) :: padded = 'two words'
  integer, parameter :: page = 4096
  character, allocatable, volatile :: fresh(:, :, :)
  double precision :: values(2), seconds
  integer :: call_number, count, calls

  allocate (fresh(page, 500, 4))
  call likwid_markerInit()
  call likwid_markerThreadInit()
  call likwid_markerRegisterRegion('sweep')
  do call_number = 1, 4
    call likwid_markerStartRegion('sweep')
    call likwid_markerStartRegion(padded)
    fresh(1, :, call_number) = 'x'
    call likwid_markerStopRegion('two words')
    call likwid_markerStopRegion('sweep')
    call likwid_markerNextGroup()
  end do
  do call_number = 1, 3
    call likwid_markerResetRegion('again  ')
    call likwid_markerStartRegion('again')
    call likwid_markerStopRegion('again')
  end do
  count = 2
  call likwid_markerGetRegion(padded, count, values, seconds, calls)
  if (count /= 1 .or. calls /= 4 .or. seconds <= 0 .or. values(1) < 1) error stop 'wrong totals'
  call likwid_markerClose()
  deallocate (fresh)
end program
