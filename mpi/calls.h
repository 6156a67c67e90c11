/* Expands calls.def into one EACH(name, arguments, wide, persistent, bytes) for every C function.
 * Define EACH, then include calls.def. */
#ifndef TMK_MPI_CALLS_H
#define TMK_MPI_CALLS_H

#define CALL(name, n, bytes) EACH(name, n, false, false, bytes)
#define POLL(name, n) CALL(name, n, 0)
#define PERSISTENT(name, n, bytes) EACH(name, n, false, true, bytes)
#define BOTH_WIDTHS(name, n, persistent, bytes)                                                    \
    EACH(name, n, false, persistent, bytes) EACH(name##_c, n, true, persistent, bytes)
#define SIZED(name, n, bytes) BOTH_WIDTHS(name, n, false, bytes)
#define THREE_FORMS(name, nonblocking, n, persistent_n, bytes)                                     \
    SIZED(name, n, bytes)                                                                          \
    SIZED(nonblocking, ONE_MORE(n), bytes) BOTH_WIDTHS(name##_init, persistent_n, true, bytes)
#define SEND(name, nonblocking, n, bytes) THREE_FORMS(name, nonblocking, n, ONE_MORE(n), bytes)
#define COLLECTIVE(name, nonblocking, n, bytes)                                                    \
    THREE_FORMS(name, nonblocking, n, ONE_MORE(ONE_MORE(n)), bytes)

#define JOIN(a, b) a##b
#define ONE_MORE(n) JOIN(AFTER_, n)
#define AFTER_5 6
#define AFTER_6 7
#define AFTER_7 8
#define AFTER_8 9
#define AFTER_9 10
#define AFTER_10 11

/* LIST(3, f) is f(a0), f(a1), f(a2). */
#define LIST(n, f) JOIN(LIST_, n)(f)
#define LIST_1(f) f(a0)
#define LIST_2(f) LIST_1(f), f(a1)
#define LIST_3(f) LIST_2(f), f(a2)
#define LIST_4(f) LIST_3(f), f(a3)
#define LIST_5(f) LIST_4(f), f(a4)
#define LIST_6(f) LIST_5(f), f(a5)
#define LIST_7(f) LIST_6(f), f(a6)
#define LIST_8(f) LIST_7(f), f(a7)
#define LIST_9(f) LIST_8(f), f(a8)
#define LIST_10(f) LIST_9(f), f(a9)
#define LIST_11(f) LIST_10(f), f(a10)
#define LIST_12(f) LIST_11(f), f(a11)
#define LIST_13(f) LIST_12(f), f(a12)

#endif
