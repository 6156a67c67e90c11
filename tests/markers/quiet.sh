#!/bin/bash
# Once its regions are known, a thread's markers neither allocate nor enter the kernel.
. "${top_srcdir:?}/tests/markers/lib.sh"
need strace
strace -o /dev/null true || skip "ptrace is not allowed"

for events in none task-clock,page-faults; do
    TALLYMARK_EVENTS=$events scenario "$(command -v strace)" -o calls "$programs/process" steady
    awk '/^getppid/ { seen++; next } seen == 2' calls >between
    holds 'row("outer").calls == 200000'
    # Being scheduled out sends the software events to the kernel, once each time.
    [[ $events == none ]] && allowed=0 || allowed=3000
    (($(wc -l <between) <= allowed)) || fail "$events: $(wc -l <between) calls: $(head between)"
    expect_no_text between 'brk|mmap|futex|rt_sigprocmask'
done
