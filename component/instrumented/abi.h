/* What instrumented objects and the library agree on. Objects outlive releases, so any change here
 * takes a new TMK_LINK_VERSION.
 *
 * Each executable or shared library with instrumented code holds one link, and an ELF note that
 * points to it. The library fills the link in; until then the code counts nothing. The objects own
 * no thread-local storage, so they load wherever the plain ones would. */
#ifndef TMK_INSTRUMENTED_ABI_H
#define TMK_INSTRUMENTED_ABI_H

#define TMK_LINK_VERSION 1 /* the note's type */
#define TMK_NOTE_OWNER "tallymark"

/* The last four bytes of the 8-byte no-op that starts a function which a pointer may reach. Only
 * `endbr64`, and then `push %rbp; mov %rsp,%rbp`, may come before it. */
#define TMK_ENTRY_MARK 0x6b6d7401

#define TMK_BRIEF_CALLEE 0 /* one that never takes long */
#define TMK_OTHER_CALLEE 1

/* The word after the counts. Code vouches for itself before it calls a marker, and before it calls
 * or returns to the OpenMP runtime: it stores 4 times its count of bytes read, plus one of these.
 */
#define TMK_VOUCH_AT 56
#define TMK_VOUCH_FOR_MARKER 1
#define TMK_VOUCH_FOR_RUNTIME 2

/* Bytes after that. Code about to call a brief function sets the first, takes 1 from the
 * second, and calls `leave` only if that borrows. */
#define TMK_SKIPPED_AT 64
#define TMK_COUNTDOWNS_AT 72

#ifndef __ASSEMBLER__
#include <stdint.h>

/* A thread's counts are 64-bit words in this order. They are exact whenever it makes a call. */
enum tmk_quantity {
    TMK_SCALAR_DP,
    TMK_VECTOR_DP,
    TMK_SCALAR_SP,
    TMK_VECTOR_SP,
    TMK_BYTES_READ,
    TMK_BYTES_WRITTEN,
    TMK_UNCOUNTED, /* work that was passed over, such as x87 arithmetic */
    TMK_QUANTITIES
};

/* The hooks change no register but the flags. `leave` and `jump` pop one argument: the address of
 * the callee, or one of the numbers above if that is known not to be instrumented. */
struct tmk_link {
    intptr_t counts;     /* their offset from the thread pointer, or 0 */
    void (*leave)(void); /* before a call; sets the zero flag to ask for `back` */
    void (*back)(void);  /* after that call */
    void (*jump)(void);  /* before a tail call */
};

/* Each module's constructor calls this, if it is there. */
[[gnu::visibility("default")]] void tallymark_attach_instrumented(void);
#endif

#endif
