! Regions whose counts follow from arithmetic.
program arithmetic
    use tallymark
    implicit none
    integer, parameter :: n = 66
    real(8), allocatable :: u(:, :), v(:, :)
    integer :: i, j
    allocate (u(n, n), v(n, n))
    call random_number(u)
    call random_number(v)
    call tallymark_begin('stencil')
    !$omp parallel do num_threads(2)
    do j = 2, n - 1
        do i = 2, n - 1
            v(i, j) = 0.25d0*(u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))
        end do
    end do
    call tallymark_end('stencil')
    call tallymark_begin('copy')
    u(:, :) = v
    call tallymark_end('copy')
    if (sum(u) < 0) error stop
    deallocate (u, v)
end program
