#!/bin/bash
# The cost of PAPI_read through the component, beside that of the PAPI in $PEER_PAPI.
. "${top_srcdir:?}/tests/lib.sh"
. "$top_srcdir/tests/papi/lib.sh"
papi=$(papi_for_tests)
$CC -O2 -D_GNU_SOURCE -I"$top_srcdir" -I"$papi" -o read_cost "$top_srcdir/tests/papi/read_cost.c" -ldl
./read_cost "$papi/libpapi.so" ${PEER_PAPI:+"$PEER_PAPI/lib/libpapi.so"}
