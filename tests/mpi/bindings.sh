#!/bin/bash
# mpif.h, use mpi and use mpi_f08 each give a job table, with every call counted once.
# shellcheck source=tests/mpi/lib.sh
source "${top_srcdir:?}/tests/mpi/lib.sh"

check() {
    command -v "$mpifort" >/dev/null || skip "$mpifort is not installed"
    local binding flags
    read -ra flags <<<"${CFLAGS-} ${LDFLAGS-} -w -fallow-argument-mismatch -Wl,--as-needed"
    for binding in MPIF_H USE_MPI USE_MPI_F08; do
        "$mpifort" "${flags[@]}" -D$binding -I"$top_builddir" -I"$top_builddir/fortran" \
            "$sources/binding.F90" -o binding "${libraries[@]}"
        launch $binding.json -n 2 ./binding
        expect_tables 3
        for profile in $binding.json mid-run.json; do
            expect_json "$profile" 'row("exchange") |
                .ranks == 2 and .mpi_calls == 2 * 5 and .mpi_bytes == 2 * 8 * (5 + 3)'
        done
        expect_json $binding.json .job.complete
        rm mid-run.json
    done
    expect_no_checkpoints

    expect_status 43 launch stopped.json -n 2 ./binding stop
    recover stopped.json
    expect_json recovered.json '.job.complete == false and row("exchange").ranks == 2'
}
for_each_mpi check
