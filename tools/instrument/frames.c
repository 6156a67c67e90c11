#include "tools/instrument/frames.h"

#include "tools/instrument/words.h"

#include <ctype.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

enum { DWARF_RSP = 7, DWARF_XMM0 = 17, DWARF_REGISTERS = 64, GENERAL_REGISTERS = 16 };
enum { CFA_DEF_EXPRESSION = 0x0f, CFA_EXPRESSION = 0x10, CFA_GNU_ARGS_SIZE = 0x2e };

struct tmk_rule {
    int saved;
    const char *directive;
    const struct tmk_rule *earlier;
};

/* In DWARF's order. */
static const struct {
    const char *name;
    int number;
} registers[GENERAL_REGISTERS] = {{"rax", 0},  {"rdx", 2},  {"rcx", 1},  {"rbx", 3},
                                  {"rsi", 6},  {"rdi", 7},  {"rbp", 5},  {"rsp", 4},
                                  {"r8", 8},   {"r9", 9},   {"r10", 10}, {"r11", 11},
                                  {"r12", 12}, {"r13", 13}, {"r14", 14}, {"r15", 15}};

static long take_number(const char **text)
{
    char *end;
    long number = strtol(*text + strspn(*text, " \t,"), &end, 0);
    *text = end;
    return number;
}

static int take_register(const char **text)
{
    const char *name = *text + strspn(*text, " \t,%");
    size_t length = tmk_name_length(name);
    *text = name + length;
    bool is_vector = tmk_starts_with(name, "xmm");
    if (is_vector || isdigit((unsigned char)*name)) {
        unsigned long number =
            is_vector ? DWARF_XMM0 + strtoul(name + 3, nullptr, 10) : strtoul(name, nullptr, 0);
        return number < DWARF_REGISTERS ? (int)number : TMK_NO_REGISTER;
    }
    for (int i = 0; i < GENERAL_REGISTERS; i++)
        if (strlen(registers[i].name) == length && tmk_starts_with(name, registers[i].name))
            return i;
    return TMK_NO_REGISTER;
}

static bool add_rule(struct tmk_pool *pool, struct tmk_frame *frame, int saved,
                     const char *directive)
{
    if (saved == TMK_NO_REGISTER)
        return false;
    struct tmk_rule *rule = TMK_NEW(pool, struct tmk_rule, 1);
    *rule = (struct tmk_rule){saved, directive, frame->rules};
    frame->rules = rule;
    return true;
}

static bool change(struct tmk_pool *pool, struct tmk_frame *frame, const char *directive)
{
    const char *name = directive + strlen(".cfi_");
    size_t length = tmk_name_length(name);
    const char *rest = name + length;
    if (tmk_is_among(name, length, "def_cfa_offset ")) {
        frame->offset = take_number(&rest);
    } else if (tmk_is_among(name, length, "offset restore undefined same_value register ")) {
        return add_rule(pool, frame, take_register(&rest), directive);
    } else if (tmk_is_among(name, length, "def_cfa def_cfa_register ")) {
        frame->base = take_register(&rest);
        frame->expression = nullptr;
        if (*rest)
            frame->offset = take_number(&rest);
        return frame->base != TMK_NO_REGISTER;
    } else if (tmk_is_among(name, length, "adjust_cfa_offset ")) {
        return !ckd_add(&frame->offset, frame->offset, take_number(&rest));
    } else if (tmk_is_among(name, length, "escape ")) {
        long operation = take_number(&rest);
        if (operation == CFA_EXPRESSION)
            return add_rule(pool, frame, take_register(&rest), directive);
        if (operation == CFA_DEF_EXPRESSION)
            frame->expression = directive;
        return operation == CFA_DEF_EXPRESSION || operation == CFA_GNU_ARGS_SIZE;
    } else {
        return tmk_is_among(name, length, "personality lsda ");
    }
    return true;
}

bool tmk_frame_apply(struct tmk_pool *pool, const struct tmk_frame **frame, const char *directive)
{
    static const struct tmk_frame at_entry = {.base = DWARF_RSP, .offset = 8};
    const struct tmk_frame *old = *frame;
    if (!strcmp(directive, ".cfi_startproc")) {
        *frame = &at_entry;
    } else if (!old || !strcmp(directive, ".cfi_endproc")) {
        *frame = nullptr;
    } else if (!strcmp(directive, ".cfi_restore_state")) {
        *frame = old->remembered;
        return *frame != nullptr;
    } else {
        struct tmk_frame *changed = TMK_NEW(pool, struct tmk_frame, 1);
        *changed = *old;
        *frame = changed;
        if (strcmp(directive, ".cfi_remember_state") != 0)
            return change(pool, changed, directive);
        changed->remembered = old;
    }
    return true;
}

int tmk_frame_base(const struct tmk_frame *frame)
{
    if (!frame || frame->expression || frame->base < 0 || frame->base >= GENERAL_REGISTERS)
        return TMK_NO_REGISTER;
    return registers[frame->base].number;
}

static void collect(const struct tmk_rule *rule, const char *directives[DWARF_REGISTERS])
{
    for (; rule; rule = rule->earlier)
        if (!directives[rule->saved])
            directives[rule->saved] = rule->directive;
}

void tmk_frame_change(FILE *out, const struct tmk_frame *from, const struct tmk_frame *to)
{
    if (!from || !to || from == to)
        return;
    if (to->expression)
        fprintf(out, "%s\n", to->expression);
    else
        fprintf(out, ".cfi_def_cfa %d,%ld\n", to->base, to->offset);

    const char *old[DWARF_REGISTERS] = {}, *new[DWARF_REGISTERS] = {};
    collect(from->rules, old);
    collect(to->rules, new);
    for (int saved = 0; saved < DWARF_REGISTERS; saved++) {
        if (new[saved] && new[saved] != old[saved])
            fprintf(out, "%s\n", new[saved]);
        else if (old[saved] && !new[saved])
            fprintf(out, ".cfi_restore %d\n", saved);
    }
}
