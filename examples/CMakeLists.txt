cmake_minimum_required(VERSION 4.4)
project(tallymark_examples C Fortran)

find_package(tallymark REQUIRED)
find_package(OpenMP REQUIRED)
find_package(MPI COMPONENTS Fortran)

add_executable(triad triad.c)
target_link_libraries(triad tallymark::tallymark OpenMP::OpenMP_C)

if(MPI_FOUND AND TARGET tallymark::mpi)
  add_executable(cg cg.F90)
  target_compile_definitions(cg PRIVATE DECLARE_WORK)
  target_link_libraries(cg tallymark::mpi MPI::MPI_Fortran OpenMP::OpenMP_Fortran)
endif()
