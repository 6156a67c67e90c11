#include "tools/instrument/listing.h"

#include "tools/instrument/lexer.h"
#include "tools/instrument/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_SECTION_STACK = 32 };
enum contents { UNKNOWN, HOLDS_CODE, HOLDS_DATA, HOLDS_DEBUG };

static const char by_hand[] = "it is written in assembly";

struct sections {
    struct tmk_symbol *current, *previous; /* `number` is their contents */
};

struct reader {
    struct tmk_listing *listing;
    struct tmk_lexer lexer;
    struct tmk_token token;
    size_t capacity;
    struct tmk_symbols section_names;
    struct sections sections, stack[DEEPEST_SECTION_STACK];
    int stack_depth;
    const struct tmk_frame *frame;
    const char *location, *syntax;
    struct tmk_function *function, **last_function;
    bool from_compiler, from_llvm, has_code;
};

static const char *skip_blanks(const char *text) { return text + strspn(text, " \t"); }

const char *tmk_operands(const char *instruction)
{
    if (tmk_starts_with(instruction, "notrack"))
        instruction = skip_blanks(instruction + strlen("notrack"));
    return skip_blanks(instruction + tmk_name_length(instruction));
}

static bool in_code(const struct reader *reader)
{
    return reader->sections.current->number == HOLDS_CODE;
}

static struct tmk_statement *add(struct reader *reader, enum tmk_statement_kind kind)
{
    struct tmk_listing *listing = reader->listing;
    if (listing->count == reader->capacity) {
        reader->capacity = 2 * reader->capacity + 1024;
        listing->statements =
            tmk_must(realloc(listing->statements, reader->capacity * sizeof *listing->statements));
    }
    struct tmk_statement *statement = &listing->statements[listing->count++];
    *statement =
        (struct tmk_statement){.text = reader->token.text,
                               .start = reader->token.start,
                               .end = reader->token.end,
                               .section = in_code(reader) ? reader->sections.current : nullptr,
                               .frame = reader->frame,
                               .location = reader->location,
                               .syntax = reader->syntax,
                               .kind = kind,
                               .by_hand = reader->token.by_hand};
    return statement;
}

/* A numeric label may be defined many times; `step` is 0 for the latest and 1 for the next. */
static struct tmk_symbol *numeric_label(struct reader *reader, const char *digits, size_t step)
{
    struct tmk_symbols *symbols = &reader->listing->symbols;
    char name[64];
    int length = snprintf(name, sizeof name, "%lu:", strtoul(digits, nullptr, 10));
    size_t definitions = tmk_symbol(symbols, name, length)->number;
    length += snprintf(name + length, sizeof name - length, "%zu", definitions + step);
    return tmk_symbol(symbols, name, length);
}

/* In Intel's syntax GCC quotes every name. Quotes stay only where they are needed. */
static struct tmk_symbol *symbol_for(struct reader *reader, const char *name, size_t length)
{
    if (*name == '"' && length > 2 && !isdigit((unsigned char)name[1]) &&
        tmk_name_length(name + 1) == length - 2)
        name++, length -= 2;
    return tmk_symbol(&reader->listing->symbols, name, length);
}

/* Null for a number. */
static struct tmk_symbol *named(struct reader *reader, const char *name, size_t length)
{
    if (!length)
        return nullptr;
    size_t digits = strspn(name, "0123456789");
    if (!digits)
        return symbol_for(reader, name, length);
    if (digits + 1 == length && (name[digits] == 'b' || name[digits] == 'f'))
        return numeric_label(reader, name, name[digits] == 'f');
    return nullptr;
}

static void note_mentions(struct reader *reader, const char *text)
{
    while (*text) {
        bool is_reserved = *text == '%' || *text == '@';
        size_t length = tmk_name_length(text + is_reserved);
        /* Exception tables name ranges with these labels, and nothing jumps to them. */
        if (!is_reserved && !tmk_is_among(text, length, ".LEH* .LFB* .Lfunc_* ")) {
            struct tmk_symbol *symbol = named(reader, text, length);
            if (symbol)
                symbol->mentioned = true;
        }
        text += length ? length + is_reserved : 1;
    }
}

static void end_function(struct reader *reader, const char *refusal)
{
    if (!reader->function)
        return;
    reader->function->end = reader->listing->count;
    reader->function->text_end = reader->token.end;
    if (refusal)
        reader->function->refusal = refusal;
    reader->function = nullptr;
}

static void begin_function(struct reader *reader, struct tmk_symbol *symbol)
{
    end_function(reader, "it has no .size directive");
    struct tmk_function *function = TMK_NEW(&reader->listing->pool, struct tmk_function, 1);
    function->symbol = symbol;
    function->first = reader->listing->count;
    if (reader->token.by_hand)
        function->refusal = by_hand;
    *reader->last_function = reader->function = function;
    reader->last_function = &function->next;
}

static void read_label(struct reader *reader)
{
    struct tmk_symbols *symbols = &reader->listing->symbols;
    const char *name = reader->token.text;
    struct tmk_symbol *symbol;
    if (isdigit((unsigned char)*name)) {
        symbol = numeric_label(reader, name, 1);
        tmk_symbol(symbols, symbol->name, strcspn(symbol->name, ":") + 1)->number++;
    } else {
        symbol = symbol_for(reader, name, strlen(name));
    }
    if (in_code(reader)) {
        reader->from_compiler |= tmk_starts_with(name, ".LFB");
        if (reader->function && tmk_starts_with(name, ".Lfunc_end"))
            reader->from_compiler = reader->from_llvm = reader->function->has_llvm_end = true;
        if (reader->function && strstr(name, "$local") && symbol != reader->function->symbol)
            symbol->alias_of = reader->function->symbol;
        else if (symbol->typed_function &&
                 !(reader->function && (reader->token.by_hand || strstr(name, ".cold"))))
            begin_function(reader, symbol);
        symbol->function = reader->function;
    }
    if (in_code(reader) || reader->token.by_hand)
        add(reader, TMK_LABEL)->symbol = symbol;
}

/* The function or label in `jne .L3`, `call f@PLT`, `call *f@GOTPCREL(%rip)` or Intel's forms. */
static struct tmk_symbol *branch_target(struct reader *reader, const char *operand)
{
    const char *table = strstr(operand, "@GOTPCREL");
    const char *name = operand;
    if (table)
        for (name = table; name > operand && !strchr("*[+ \t", name[-1]);)
            name--;
    size_t length = tmk_name_length(name);
    if (name[length] && name + length != table && strcasecmp(name + length, "@PLT") != 0)
        return nullptr;
    return named(reader, name, length);
}

static void read_instruction(struct reader *reader)
{
    const char *text = reader->token.text, *operands = tmk_operands(text);
    struct tmk_symbol *target = nullptr;
    if (in_code(reader)) {
        reader->has_code = true;
        if (*text == 'j' || tmk_starts_with(text, "call"))
            target = branch_target(reader, operands);
        add(reader, TMK_CODE)->symbol = target;
    }
    if (!target)
        note_mentions(reader, operands);
    else if (*text == 'j')
        target->jumped_to = true;
}

static void read_assignment(struct reader *reader, const char *name)
{
    size_t length = tmk_name_length(name);
    const char *value = name + length + strspn(name + length, " \t,=");
    struct tmk_symbol *symbol = named(reader, name, length);
    if (symbol && !value[tmk_name_length(value)])
        symbol->alias_of = named(reader, value, strlen(value));
    note_mentions(reader, value);
    add(reader, TMK_SETTING);
}

/* Macros, repeats and conditionals are left to the assembler, each as one statement. */
static void read_compound(struct reader *reader)
{
    struct tmk_listing *listing = reader->listing;
    struct tmk_token inner = reader->token;
    for (int depth = 1; depth > 0 && tmk_lexer_next(&reader->lexer, &inner);) {
        size_t length = inner.is_label ? 0 : tmk_name_length(inner.text);
        depth += tmk_is_among(inner.text, length, ".macro .rept .irp .irpc .if* ");
        depth -= tmk_is_among(inner.text, length, ".endm .endr .endif ");
        note_mentions(reader, inner.text);
    }
    struct tmk_statement *statement = add(reader, TMK_DATA);
    statement->end = inner.end;
    statement->text = tmk_copy_text(&listing->pool, listing->source + statement->start,
                                    statement->end - statement->start);
}

static void enter_section(struct reader *reader, const char *operands)
{
    const char *name = operands + (*operands == '"');
    size_t length = strcspn(name, "\", \t");
    struct tmk_symbol *section = tmk_symbol(&reader->section_names, name, length);
    if (section->number == UNKNOWN) {
        const char *flags = strchr(name + length + (name[length] == '"'), '"');
        if (flags ? memchr(flags, 'x', 1 + strcspn(flags + 1, "\"")) != nullptr
                  : tmk_is_among(name, length, ".text .text.* .init .fini "))
            section->number = HOLDS_CODE;
        else if (tmk_is_among(name, length, ".debug_* .gnu.lto_* .gnu.debuglto_* "))
            section->number = HOLDS_DEBUG;
        else
            section->number = HOLDS_DATA;
    }
    reader->sections = (struct sections){section, reader->sections.current};
}

static bool read_section_directive(struct reader *reader, const char *name, size_t length,
                                   const char *operands)
{
    if (!tmk_is_among(name, length,
                      ".section .text .data .bss .pushsection .popsection .previous "))
        return false;
    if (tmk_starts_with(name, ".section")) {
        enter_section(reader, operands);
    } else if (tmk_starts_with(name, ".previous")) {
        reader->sections = (struct sections){reader->sections.previous, reader->sections.current};
    } else if (tmk_starts_with(name, ".popsection")) {
        if (reader->stack_depth > 0)
            reader->sections = reader->stack[--reader->stack_depth];
    } else if (!tmk_starts_with(name, ".pushsection")) {
        enter_section(reader, name);
        if (*operands && reader->function)
            reader->function->refusal = "it uses subsections";
    } else if (reader->stack_depth < DEEPEST_SECTION_STACK) {
        reader->stack[reader->stack_depth++] = reader->sections;
        enter_section(reader, operands);
    } else {
        reader->listing->refusal = "its sections nest too deeply";
    }
    return true;
}

static bool read_symbol_directive(struct reader *reader, const char *name, size_t length,
                                  const char *operands)
{
    if (!tmk_is_among(name, length, ".type .size .globl .global .weak .hidden .internal "))
        return false;
    size_t symbol_length = tmk_name_length(operands);
    struct tmk_symbol *symbol = named(reader, operands, symbol_length);
    if (!symbol)
        return true;
    if (tmk_starts_with(name, ".type")) {
        const char *type = operands + symbol_length + strspn(operands + symbol_length, " \t,@%\"");
        symbol->typed_function = tmk_starts_with(type, "function");
        /* The symbol of an indirect function is set to its resolver, but is no alias of it. */
        if (tmk_starts_with(type, "gnu_indirect"))
            symbol->indirect = true;
    } else if (tmk_starts_with(name, ".size")) {
        if (reader->function && reader->function->symbol == symbol)
            end_function(reader, nullptr);
    } else if (tmk_starts_with(name, ".glob")) {
        symbol->global = true;
    } else if (tmk_starts_with(name, ".weak")) {
        symbol->global = symbol->weak = true;
    } else {
        symbol->hidden = true;
    }
    return true;
}

static void read_directive(struct reader *reader, const char *name, size_t length,
                           const char *operands)
{
    struct tmk_listing *listing = reader->listing;
    if (tmk_is_among(name, length, ".loc ")) {
        reader->location = operands;
    } else if (tmk_starts_with(name, ".cfi_")) {
        add(reader, TMK_CFI);
        if (!tmk_frame_apply(&listing->pool, &reader->frame, name) && reader->function)
            reader->function->refusal = "its unwinding rules are unusual";
    } else if (tmk_is_among(name, length, ".p2align .align .balign ")) {
        add(reader, TMK_ALIGN);
    } else if ((tmk_is_among(name, length, ".string .ascii .asciz .base64 ") && !in_code(reader)) ||
               read_symbol_directive(reader, name, length, operands)) {
        return;
    } else if (tmk_is_among(name, length, ".file ")) {
        if (*operands == '"' && !listing->file_name)
            listing->file_name =
                tmk_copy_text(&listing->pool, operands + 1, strcspn(operands + 1, "\""));
    } else if (tmk_is_among(name, length, ".set .equ .equiv .eqv ")) {
        read_assignment(reader, operands);
    } else if (tmk_is_among(name, length, ".intel_syntax .att_syntax ")) {
        add(reader, TMK_SETTING);
        reader->syntax = name[1] == 'i' ? name : nullptr;
    } else if (tmk_is_among(name, length, ".macro .rept .irp .irpc .if* ")) {
        read_compound(reader);
    } else if (tmk_is_among(name, length, ".code16* .code32 .end ")) {
        listing->refusal = "it is not plain 64-bit code";
    } else if (tmk_is_among(name, length, ".subsection ")) {
        if (reader->function)
            reader->function->refusal = "it uses subsections";
    } else if (tmk_is_among(name, length, ".ident ")) {
        reader->from_compiler = true;
        reader->from_llvm |= strstr(operands, "clang") != nullptr;
    } else if (!tmk_is_among(name, length, ".local .comm .protected .symver .weakref ")) {
        note_mentions(reader, operands);
        if (in_code(reader) || tmk_is_among(name, length, ".include .purgem "))
            add(reader, TMK_DATA);
    }
}

static void read_token(struct reader *reader)
{
    const char *text = reader->token.text;
    size_t length = tmk_name_length(text);
    const char *operands = skip_blanks(text + length);
    bool is_directive = *text == '.' && !reader->token.is_label;
    if (is_directive && reader->token.by_hand) /* directives know no case */
        for (char *c = reader->lexer.text + reader->token.start; c < text + length; c++)
            *c = (char)tolower((unsigned char)*c);
    if (is_directive && read_section_directive(reader, text, length, operands))
        return;
    if (reader->sections.current->number == HOLDS_DEBUG)
        return;
    if (reader->token.is_label)
        read_label(reader);
    else if (*operands == '=')
        read_assignment(reader, text);
    else if (is_directive)
        read_directive(reader, text, length, operands);
    else
        read_instruction(reader);
}

/* Each function is analysed alone, so none may jump into the middle of another. */
static void refuse_shared_code(struct tmk_listing *listing)
{
    static const char why[] = "it shares code with another function";
    struct tmk_function *next = listing->functions;
    for (size_t i = 0; i < listing->count; i++) {
        while (next && next->end <= i)
            next = next->next;
        const struct tmk_statement *statement = &listing->statements[i];
        if (statement->kind != TMK_CODE || !statement->symbol)
            continue;
        struct tmk_function *from = next && next->first <= i ? next : nullptr;
        const struct tmk_symbol *target = tmk_symbol_resolve(statement->symbol);
        struct tmk_function *to = target->function;
        if (to && to != from && to->symbol != target) {
            to->refusal = why;
            if (from)
                from->refusal = why;
        }
    }
}

void tmk_listing_read(struct tmk_listing *listing, const char *source, size_t size)
{
    *listing = (struct tmk_listing){.source = source, .source_size = size};
    listing->symbols.pool = &listing->pool;
    struct reader reader = {.listing = listing,
                            .lexer.text = tmk_copy_text(&listing->pool, source, size),
                            .section_names.pool = &listing->pool,
                            .last_function = &listing->functions};
    /* Clang's comments may hold null bytes. */
    for (char *text = reader.lexer.text; (text += strlen(text)) < reader.lexer.text + size;)
        *text = ' ';
    enter_section(&reader, ".text");
    reader.sections.previous = reader.sections.current;
    while (tmk_lexer_next(&reader.lexer, &reader.token))
        read_token(&reader);
    end_function(&reader, "it has no .size directive");
    refuse_shared_code(listing);
    /* Only compilers are known to leave the flags and the stack as the analysis assumes. */
    if (reader.has_code && !reader.from_compiler)
        listing->refusal = by_hand;
    /* LLVM does not bracket the assembly that stands outside its functions. */
    for (struct tmk_function *each = listing->functions; each; each = each->next)
        if (reader.from_llvm && !each->has_llvm_end)
            each->refusal = by_hand;
}

void tmk_listing_free(struct tmk_listing *listing)
{
    free(listing->statements);
    tmk_pool_free(&listing->pool);
}
