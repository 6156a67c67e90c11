// A Kokkos program that knows nothing of tallymark.
#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ProfileSection.hpp>

#include <cstdio>

int main(int argc, char **argv)
{
    Kokkos::ScopeGuard kokkos(argc, argv);
    const int size = 100000;
    Kokkos::View<double *> x("x", size), y("y", size);
    Kokkos::Profiling::ProfilingSection section("section");
    double sum = 0;
    Kokkos::Profiling::pushRegion("solve");
    for (int step = 0; step < 5; step++) {
        Kokkos::parallel_for("fill", size, KOKKOS_LAMBDA(int i) { x(i) = 2; });
        Kokkos::Profiling::pushRegion("inner");
        Kokkos::parallel_reduce(
            "sum", size, KOKKOS_LAMBDA(int i, double &part) { part += x(i); }, sum);
        Kokkos::Profiling::popRegion();
    }
    Kokkos::deep_copy(y, x);
    Kokkos::Profiling::popRegion();
    section.start();
    Kokkos::parallel_scan("scan", size, KOKKOS_LAMBDA(int i, double &part, bool) { part += y(i); });
    section.stop();
    std::printf("%.0f\n", sum);
}
