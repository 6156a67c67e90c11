! The Fortran contenders of pair.c.
subroutine fortran_by_literal(count) bind(c)
  use, intrinsic :: iso_c_binding, only: c_long
  use tallymark
  implicit none
  integer(c_long), value :: count
  integer(c_long) :: pair
  do pair = 1, count
    call tallymark_begin('stencil')
    call tallymark_end('stencil')
  end do
end subroutine

subroutine fortran_by_name(count, names, stride, order, order_length, at)
  use, intrinsic :: iso_c_binding, only: c_int, c_long
  use tallymark
  implicit none
  integer(c_long), value :: count
  integer(c_int), value :: stride, order_length
  character(len=stride), intent(in) :: names(0:*)
  integer(c_int), intent(in) :: order(0:*)
  integer(c_int), intent(inout) :: at
  integer(c_long) :: pair
  integer :: position, region
  position = at
  do pair = 1, count
    position = merge(0, position + 1, position + 1 == order_length)
    region = order(position)
    call tallymark_begin(names(region))
    call tallymark_end(names(region))
  end do
  at = position
end subroutine
