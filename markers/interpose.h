/* Standing between the program and the functions that start threads.
 *
 * The shared library exports these functions, which is enough when it comes before their real
 * library in the search order. It does not when a library brings tallymark along, or with the
 * static archive. Then the addresses that the loaded objects have for them are rewritten. */
#ifndef TMK_INTERPOSE_H
#define TMK_INTERPOSE_H

#include "markers/host.h"

struct tmk_redirection {
    const char *symbol;
    void (*replacement)(void);
};

/* Whether the program's calls to `symbol` go straight to the object that defines `sibling`. */
TMK_EXPORT bool tmk_is_bypassed(const char *symbol, const char *sibling);

TMK_EXPORT void tmk_redirect(const struct tmk_redirection *redirections, size_t count);

/* The same, and objects that are loaded later get the replacements too: the object that defines the
 * symbols now has its symbol table rewritten. Look the real functions up first. */
void tmk_take_over(const struct tmk_redirection *redirections, size_t count);

void tmk_redirect_thread_creation(void);
void tmk_redirect_openmp(void);

/* What LLVM's and Intel's OpenMP runtimes look for. */
TMK_EXPORT struct tmk_ompt_tool *ompt_start_tool(unsigned version, const char *runtime);

#endif
