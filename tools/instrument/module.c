#include "tools/instrument/module.h"

#include "tools/instrument/callees.h"

#include <string.h>

/* The linker keeps one copy of this group for each executable or shared library. */
#define SECTION(name, flags, type)                                                                 \
    ".section " name ",\"" flags "G\",@" type "," TMK_LINK ",comdat\n"

// clang-format off
static const char link_group[] =
    SECTION(".text.tallymark", "ax", "progbits")
    ".Ltmk.detached:\n"
    ".cfi_startproc\n"
    "endbr64\n"
    "test %rsp,%rsp\n"
    "ret $8\n"
    ".Ltmk.constructor:\n"
    "endbr64\n"
    ".weak tallymark_attach_instrumented\n"
    "mov tallymark_attach_instrumented@GOTPCREL(%rip),%rax\n"
    "test %rax,%rax\n"
    "jz .Ltmk.alone\n"
    "jmp *%rax\n"
    ".Ltmk.alone:\n"
    "ret\n"
    ".cfi_endproc\n"

    SECTION(".data.tallymark", "aw", "progbits")
    ".p2align 6\n" /* a cache line of its own, as every thread reads it all the time */
    ".weak " TMK_LINK "\n"
    ".hidden " TMK_LINK "\n"
    TMK_LINK ":\n"
    ".quad 0,.Ltmk.detached,0,.Ltmk.detached\n"
    ".p2align 6\n"

    SECTION(".init_array.00100", "aw", "init_array")
    ".p2align 3\n"
    ".quad .Ltmk.constructor\n"

    SECTION(".note.tallymark", "a", "note")
    ".p2align 2\n"
    ".long .Ltmk.owner_end-.Ltmk.owner,4," TMK_NUMBER(TMK_LINK_VERSION) "\n"
    ".Ltmk.owner:\n"
    ".asciz \"" TMK_NOTE_OWNER "\"\n"
    ".Ltmk.owner_end:\n"
    ".p2align 2\n"
    ".long " TMK_LINK "-.\n";
// clang-format on

void tmk_write_twin_place(FILE *out, const struct tmk_function *function)
{
    fprintf(out, ".Ltmk.twin%zu:\nint3\n", function->first);
}

static void write_twin(FILE *out, struct tmk_symbol *symbol)
{
    const struct tmk_symbol *resolved = tmk_symbol_resolve(symbol);
    if (resolved->indirect && resolved->alias_of)
        resolved = resolved->alias_of;
    const struct tmk_function *function = resolved->function;
    bool defines = symbol->global && function && !function->refusal &&
                   function->symbol == resolved && symbol->name[0] != '"';
    if (defines || symbol->probed)
        fprintf(out, ".weak " TMK_TWIN_FORMAT "\n", symbol->name);
    if (defines)
        fprintf(out, ".set " TMK_TWIN_FORMAT ",.Ltmk.twin%zu\n", symbol->name, function->first);
    if (defines && symbol->hidden)
        fprintf(out, ".hidden " TMK_TWIN_FORMAT "\n", symbol->name);
}

void tmk_write_module(FILE *out, const struct tmk_listing *listing)
{
    fputs("\n.att_syntax\n", out);
    for (struct tmk_symbol *symbol = listing->symbols.first; symbol; symbol = symbol->next)
        write_twin(out, symbol);
    fputs(link_group, out);
}
