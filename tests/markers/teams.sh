# shellcheck shell=bash
# What openmp.c's scenarios must give, however it was built.
# shellcheck disable=SC2034
openmp_source=(-fopenmp -D_GNU_SOURCE "-I$top_srcdir" "-I$top_srcdir/markers"
    "$top_srcdir/tests/markers/openmp.c" "-L$top_builddir/.libs")

check_constructs() {
    scenario "$1" constructs
    holds '(.regions | length) == 7 and all(.regions[1:][]; pages(1000) and .calls == 1)'
    holds 'row("step") | pages(6000)'
}

check_teams() {
    check_constructs "$1"

    scenario "$1" inside
    holds '(.regions | length) == 2 and (row("outer") | pages(2800) and .calls == 10)'
    holds 'row("outer/inner") | pages(1600) and .calls == 8 and .seconds.max >= 0.04'
    holds 'row("outer").seconds.max <= .total.seconds.max - 0.2'

    scenario "$1" tasks
    holds '(.regions | length) == 2 and (row("outer") | pages(2000))'
    holds 'row("outer/task") | pages(1000) and .calls == 20'

    scenario "$1" nested
    holds '(row("outer") | pages(14000)) and (row("outer/team") | pages(12000) and .calls == 2)'

    scenario "$1" across
    holds '(.regions | length) == 4 and (row("outer") | pages(2800))'
    holds '(row("outer/span") | pages(1200) and .calls == 4) and (row("outer/span/serial") | pages(400))'
    holds 'row("outer/next") | pages(1600) and .calls == 4'

    scenario "$1" process_wide
    holds 'row("all") | pages(1000)'
}
