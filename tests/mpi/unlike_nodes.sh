#!/bin/bash
# Ranks that differ in CPU and permissions give one table, which says what its figures cover.
# shellcheck source=tests/mpi/lib.sh
source "${top_srcdir:?}/tests/mpi/lib.sh"
# shellcheck source=tests/rigs/node.sh
source "$top_srcdir/tests/rigs/node.sh"
unset TALLYMARK_EVENTS
use_mpi mpich || skip "MPICH is not installed"
# The simulated node needs SIGSEGV, and may put each rank in a user namespace of its own.
export UCX_ERROR_SIGNALS='' UCX_TLS=self,sysv
build unlike_nodes
on=(-n 1 "$top_builddir/tests/rigs/simnode")

launch unlike.json "${on[@]}" skx ./unlike_nodes : "${on[@]}" zen4 ./unlike_nodes
expect_tables 1
expect_text err 'Ranks differ in cpu'
expect_json unlike.json 'row("additions").flops | .value == 2000000 and .source == "hardware"'

launch refused.json "${on[@]}" skx paranoid=4 ./unlike_nodes : "${on[@]}" skx ./unlike_nodes
expect_tables 1
expect_text err '1/2 ranks'
expect_json refused.json '.job.complete and any(.notes[]; test("perf_event_paranoid")) and
    (row("additions") | .ranks == 2 and .flops.value == 1000000 and .flops.marks == ["incomplete"])'
