#!/bin/bash
# Code that the generator does not write, in each language and compiler, against the oracle.
# shellcheck source=tests/instrument/lib.sh
source "${top_srcdir:?}/tests/instrument/lib.sh"
need gcc g++ gfortran
subjects=$here/subjects

against_oracle gcc -O2 -fPIC "$subjects/vectors.c"
against_oracle gcc -O2 -fPIC -march=native "$subjects/vectors.c"
against_oracle gcc -O0 -fPIC -g "$subjects/awkward.c"
against_oracle gcc -O2 -fPIC -fcf-protection -fno-plt "$subjects/awkward.c"
against_oracle g++ -O2 -fPIC -g "$subjects/exceptions.cpp"
against_oracle gfortran -O2 -fPIC -g -fcheck=bounds "$subjects/arrays.f90"
against_oracle gfortran -Ofast -fPIC -march=native -flto "$subjects/arrays.f90"
against_oracle gcc -O2 -fPIC -march=native -masm=intel "$subjects/vectors.c"
against_oracle g++ -O2 -fPIC -masm=intel "$subjects/exceptions.cpp"
if command -v clang >/dev/null; then
    against_oracle clang -O2 -fPIC -march=native "$subjects/vectors.c"
    against_oracle clang -O2 -fPIC -g "$subjects/awkward.c"
    against_oracle clang -O2 -fPIC -flto "$subjects/awkward.c"
    against_oracle clang++ -Os -fPIC "$subjects/exceptions.cpp"
fi
