! Conjugate gradients for Poisson's equation on the unit square, with MPI and OpenMP.
! Usage: cg [POINTS_PER_SIDE]
!
! The exact solution is a cubic in x and y, which the five-point stencil reproduces, so the program
! can check its own answer. Built with -DDECLARE_WORK, it also tells tallymark what each loop does:
! that gives FLOPs and bytes where they can be neither counted nor instrumented.
#ifdef DECLARE_WORK
#define WORK_PER_POINT(flops, bytes) call tallymark_add_work(flops * points, bytes * points)
#else
#define WORK_PER_POINT(flops, bytes)
#endif

module poisson
  use, intrinsic :: iso_fortran_env, only: dp => real64, int64
  use mpi_f08
  use tallymark
  implicit none

  integer :: n, first, last   ! this rank has columns first to last of the n by n grid
  integer :: left, right      ! its neighbours
  integer(int64) :: points

contains

  subroutine exchange_halo(v)
    real(dp), contiguous, intent(inout) :: v(0:, first - 1:)
    call tallymark_begin('halo')
    call MPI_Sendrecv(v(:, last), n + 2, MPI_DOUBLE_PRECISION, right, 0, v(:, first - 1), n + 2, &
                      MPI_DOUBLE_PRECISION, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    call MPI_Sendrecv(v(:, first), n + 2, MPI_DOUBLE_PRECISION, left, 1, v(:, last + 1), n + 2, &
                      MPI_DOUBLE_PRECISION, right, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    call tallymark_end('halo')
  end subroutine

  subroutine apply_stencil(v, av)
    real(dp), contiguous, intent(in) :: v(0:, first - 1:)
    real(dp), contiguous, intent(inout) :: av(0:, first - 1:)
    integer :: i, j
    call tallymark_begin('stencil')
    !$omp parallel do private(i)
    do j = first, last
      !$omp simd
      do i = 1, n
        av(i, j) = 4 * v(i, j) - v(i - 1, j) - v(i + 1, j) - v(i, j - 1) - v(i, j + 1)
      end do
    end do
    WORK_PER_POINT(5, 16)
    call tallymark_end('stencil')
  end subroutine

  real(dp) function dot(a, b)
    real(dp), contiguous, intent(in) :: a(0:, first - 1:), b(0:, first - 1:)
    real(dp) :: total
    integer :: i, j
    call tallymark_begin('dot')
    total = 0
    !$omp parallel do private(i) reduction(+:total)
    do j = first, last
      do i = 1, n
        total = total + a(i, j) * b(i, j)
      end do
    end do
    WORK_PER_POINT(2, 16)
    call tallymark_end('dot')

    call tallymark_begin('allreduce')
    call MPI_Allreduce(total, dot, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
    call tallymark_end('allreduce')
  end function

  ! y = a x + b y
  subroutine update(a, x, b, y)
    real(dp), value :: a, b
    real(dp), contiguous, intent(in) :: x(0:, first - 1:)
    real(dp), contiguous, intent(inout) :: y(0:, first - 1:)
    integer :: i, j
    call tallymark_begin('update')
    !$omp parallel do private(i)
    do j = first, last
      !$omp simd
      do i = 1, n
        y(i, j) = a * x(i, j) + b * y(i, j)
      end do
    end do
    WORK_PER_POINT(3, 24)
    call tallymark_end('update')
  end subroutine

  ! `r` comes in as the right-hand side, and leaves as the residual.
  subroutine solve(r, u, iterations)
    real(dp), contiguous, intent(inout) :: r(0:, first - 1:), u(0:, first - 1:)
    integer, intent(out) :: iterations
    real(dp), allocatable :: p(:, :), ap(:, :)
    real(dp) :: rr, previous_rr, small_enough, alpha
    allocate (p, ap, source=r)
    call tallymark_begin('solve')
    rr = dot(r, r)
    small_enough = 1e-18_dp * rr
    do iterations = 1, 10 * n
      call exchange_halo(p)
      call apply_stencil(p, ap)
      alpha = rr / dot(p, ap)
      call update(alpha, p, 1.0_dp, u)
      call update(-alpha, ap, 1.0_dp, r)
      previous_rr = rr
      rr = dot(r, r)
      if (rr <= small_enough) exit
      call update(1.0_dp, r, rr / previous_rr, p)
    end do
    call tallymark_end('solve')
  end subroutine
end module

program cg
  use poisson
  implicit none
  real(dp), allocatable :: u(:, :), exact(:, :), r(:, :)
  real(dp) :: h, x, y, error
  integer :: rank, ranks, provided, i, j, iterations, status
  character(len=32) :: argument

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  n = 600
  status = 0
  call get_command_argument(1, argument)
  if (argument /= '') read (argument, *, iostat=status) n
  if (status /= 0 .or. n < ranks) error stop 'usage: cg [POINTS_PER_SIDE], at least one per rank'

  first = rank * n / ranks + 1
  last = (rank + 1) * n / ranks
  points = int(n, int64) * (last - first + 1)
  left = merge(rank - 1, MPI_PROC_NULL, rank > 0)
  right = merge(rank + 1, MPI_PROC_NULL, rank < ranks - 1)

  call tallymark_begin('set up')
  allocate (u(0:n + 1, first - 1:last + 1), source=0.0_dp)
  allocate (exact, r, source=u)
  h = 1.0_dp / (n + 1)
  do j = first, last
    do i = 1, n
      x = i * h
      y = j * h
      exact(i, j) = (x - x**3) * (y - y**3)
      r(i, j) = 6 * h * h * (x * (y - y**3) + y * (x - x**3))
    end do
  end do
  call tallymark_end('set up')

  call solve(r, u, iterations)

  error = maxval(abs(u - exact))
  call MPI_Allreduce(MPI_IN_PLACE, error, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD)
  if (rank == 0) print '(a, i0, a, es8.2)', 'iterations: ', iterations, ', largest error: ', error
  flush (6)
  deallocate (u, exact, r)
  call MPI_Finalize()
  if (.not. error < 1e-8_dp) error stop 'the answer is wrong'
end program
