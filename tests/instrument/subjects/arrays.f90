! Array syntax, strided sections and complex arithmetic.
module arrays
    use, intrinsic :: iso_c_binding
    implicit none
    integer, volatile :: side = 11
contains
    subroutine smooth(to, from)
        real(8), intent(inout) :: to(:, :)
        real(8), intent(in) :: from(:, :)
        integer :: i, j
        do j = 2, size(to, 2) - 1
            do i = 2, size(to, 1) - 1
                to(i, j) = 0.25d0*(from(i - 1, j) + from(i + 1, j) + from(i, j - 1) + from(i, j + 1))
            end do
        end do
    end subroutine

    function subject(given) bind(c)
        type(c_funptr), value :: given
        integer(c_int64_t) :: subject
        procedure(), pointer :: checkpoint
        real(8), save :: a(11, 11), b(11, 11)
        complex(4), save :: z(11)
        integer :: i, j
        call c_f_procpointer(given, checkpoint)
        do j = 1, side
            do i = 1, side
                a(i, j) = i*0.5d0 + j
            end do
            z(j) = cmplx(j, 1)
        end do
        call smooth(b, a)
        call checkpoint()
        call smooth(a(1:side:2, :), b(1:side:2, :))
        where (a > 7) a = a/3
        z(:side) = z(:side)*(0.5, 2.0)
        subject = transfer(a(3, 4) + b(5, 5) + real(z(3)), subject)
    end function
end module
