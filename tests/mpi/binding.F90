! One job in each of MPI's Fortran bindings: compile with -DMPIF_H, -DUSE_MPI or -DUSE_MPI_F08.
program binding
#if defined(USE_MPI_F08)
   use mpi_f08
#elif defined(USE_MPI)
   use mpi
#endif
   use tallymark
   implicit none
#if defined(MPIF_H)
   include 'mpif.h'
#endif
#if defined(USE_MPI_F08)
   type(MPI_Request) :: request
#else
   integer :: request
#endif
   integer :: rank, error, status
   double precision :: values(5), received(5)
   character(len=40) :: path = 'mid-run.json'

   call MPI_Init(error)
   call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
   values = rank + 1

   call tallymark_begin('exchange')
   call MPI_Irecv(received, 5, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, request, error)
   call MPI_Send(values, 5, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, error)
   call MPI_Wait(request, MPI_STATUS_IGNORE, error)
   call MPI_Allreduce(MPI_IN_PLACE, values, 3, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
   call MPI_Barrier(MPI_COMM_WORLD, error)
   call tallymark_end('exchange')
   if (nint(values(1)) /= 3 .or. nint(received(5)) /= 2 - rank) error stop 'wrong answer'

   if (command_argument_count() > 0) stop 43
   status = 1
   call tallymark_mpi_report(MPI_COMM_WORLD, path, status)
   if (status /= 0) error stop 'no report'
   call tallymark_mpi_report(MPI_COMM_WORLD)
   call MPI_Finalize(error)
end program binding
