/* A known number of page faults, which the kernel counts exactly on any machine. */
#ifndef TMK_TESTS_PAGES_H
#define TMK_TESTS_PAGES_H

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Checking the stores would also touch the sanitizer's own pages. */
[[gnu::no_sanitize("address")]] static inline void touch_pages(long count)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), size = (size_t)count * page;
    if (size == 0)
        return;
    char *pages =
        (char *)mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        abort();
    madvise(pages, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        ((volatile char *)pages)[at] = 1;
    munmap(pages, size);
}

#endif
