# A Spack recipe. Copy it to packages/tallymark/ in a Spack repository, and run
# `spack install --no-checksum tallymark` in the folder that holds the tarball from `make dist`.

import os

from spack_repo.builtin.build_systems.autotools import AutotoolsPackage

from spack.package import (
    EnvironmentModifications,
    conflicts,
    depends_on,
    license,
    requires,
    variant,
    version,
)


class Tallymark(AutotoolsPackage):
    """Time, FLOP/s and memory bandwidth for each region of an MPI and OpenMP program."""

    url = f"file://{os.getcwd()}/tallymark-0.1.0.tar.gz"
    manual_download = True

    license("BSD-3-Clause")

    version("0.1.0")

    variant("mpi", default=True, description="One table for an MPI job")
    variant("fortran", default=True, description="Compile the Fortran module")
    variant("papi", default=True, description="PAPI's events as a source, and the SDE export")
    variant("sampling", default=True, description="Functions and source lines for samples")
    variant("python", default=False, description="The Python module")

    requires("platform=linux")
    conflicts("%c=gcc@:15", msg="tallymark needs GCC 16")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("pkgconfig", type="build")

    depends_on("hwloc@2:")
    depends_on("jansson@2.11:")
    depends_on("libpfm4")
    depends_on("mpi", when="+mpi")
    depends_on("papi@7:+sde", when="+papi")
    depends_on("elfutils", when="+sampling")
    depends_on("python@3.9:", when="+python", type=("build", "run"))
    depends_on("zydis@4", when="target=x86_64:")

    def configure_args(self) -> list[str]:
        # Each part is named either way, or configure would take what the system has.
        spec = self.spec
        args: list[str] = self.with_or_without("mpi")
        if spec.satisfies("+mpi"):
            args.append(f"MPICC={spec['mpi'].mpicc}")
        if spec.satisfies("+mpi+fortran"):
            args.append(f"MPIFC={spec['mpi'].mpifc}")
        args += self.with_or_without("libdw", variant="sampling")
        args.append(f"PYTHON={spec['python'].command.path if spec.satisfies('+python') else 'no'}")
        args += self.with_or_without("papi", activation_value="prefix")
        if spec.satisfies("~fortran"):
            args.append("FC=no")
        return args

    def setup_run_environment(self, env: EnvironmentModifications) -> None:
        if self.spec.satisfies("+python"):
            env.prepend_path("PYTHONPATH", self.prefix.lib.tallymark.python)
