#include "tools/instrument/calls.h"

#include "tools/instrument/callees.h"
#include "tools/instrument/counting.h"
#include "tools/instrument/module.h"

static void call_hook(struct tmk_writer *writer, size_t offset)
{
    tmk_say(writer, "call *" TMK_LINK "+%zu(%%rip)", offset);
}

static void call_hook_about(struct tmk_writer *writer, size_t offset,
                            const struct tmk_statement *call)
{
    if (call->symbol) {
        tmk_say(writer, "push $%d",
                tmk_is_brief(call->symbol) ? TMK_BRIEF_CALLEE : TMK_OTHER_CALLEE);
    } else {
        const char *pointer = tmk_operands(call->text);
        tmk_yield(writer);
        fprintf(writer->out, "push %s\n", pointer + (*pointer == '*'));
    }
    writer->depth += 8;
    call_hook(writer, offset);
    writer->depth -= 8;
}

/* Even a hook would show beside such a call. These functions follow the standard convention, so
 * r11 is free. */
static void skip_most_calls(struct tmk_writer *writer, size_t plain)
{
    tmk_say(writer, "mov " TMK_LINK "(%%rip),%%r11\ntest %%r11,%%r11\njz .Ltmk%zu", plain);
    tmk_say(writer, "movb $1,%%fs:%d(%%r11)", TMK_SKIPPED_AT + TMK_BRIEF_CALLEE);
    tmk_say(writer, "subb $1,%%fs:%d(%%r11)\njnc .Ltmk%zu", TMK_COUNTDOWNS_AT, plain);
}

static void ask_about_timing(struct tmk_writer *writer, const struct tmk_statement *call,
                             size_t plain)
{
    call_hook_about(writer, offsetof(struct tmk_link, leave), call);
    tmk_say(writer, "jne .Ltmk%zu", plain);
}

/* The timed copy of a call stays in line, within the same exception range. */
static size_t write_timed_call(struct tmk_writer *writer, const struct tmk_statement *call,
                               size_t plain)
{
    ask_about_timing(writer, call, plain);
    tmk_yield(writer);
    fprintf(writer->out, "%s\n", call->text);
    call_hook(writer, offsetof(struct tmk_link, back));
    tmk_say(writer, "jmp .Ltmk%zu", writer->labels);
    return writer->labels++;
}

/* The unwinding rules may still point into the red zone, so tail calls step over it. */
static void write_timed_tail_call(struct tmk_writer *writer, const struct tmk_statement *call)
{
    tmk_move_stack(writer, TMK_RED_ZONE + 8);
    size_t untimed = writer->labels++;
    ask_about_timing(writer, call, untimed);
    tmk_yield(writer);
    fprintf(writer->out, "call %s\n", tmk_operands(call->text));
    call_hook(writer, offsetof(struct tmk_link, back));
    tmk_move_stack(writer, 0);
    tmk_say(writer, "ret");
    writer->depth = TMK_RED_ZONE + 8;
    tmk_say(writer, ".Ltmk%zu:", untimed);
}

bool tmk_write_call(struct tmk_writer *writer, const struct tmk_basic_block *block, size_t *rejoin)
{
    const struct tmk_effects *effects = block->end[-1].effects;
    const struct tmk_statement *call = block->end[-1].last;
    enum tmk_callee callee = tmk_classify_callee(call->symbol);
    if (callee == TMK_CALLEE_COPY || callee == TMK_CALLEE_FILL) {
        tmk_write_repeat(writer, block, TMK_GENERAL, TMK_RDX, callee == TMK_CALLEE_COPY, 1);
        return false;
    }
    if (callee == TMK_CALLEE_MARKER || callee == TMK_CALLEE_OPENMP) {
        /* These follow the standard convention, which passes nothing in r10 or r11. */
        tmk_write_vouch(writer,
                        callee == TMK_CALLEE_MARKER ? TMK_VOUCH_FOR_MARKER : TMK_VOUCH_FOR_RUNTIME,
                        TMK_GENERAL & ~(1U << TMK_R10 | 1U << TMK_R11));
        return false;
    }
    if (callee == TMK_CALLEE_INSTRUMENTED)
        return false;

    size_t plain = writer->labels++;
    bool returns = effects->flow == TMK_FLOW_CALL, can_return = returns;
    if (callee == TMK_CALLEE_ELSEWHERE) {
        call->symbol->probed = true;
        tmk_say(writer, "cmpq $0," TMK_TWIN_FORMAT "@GOTPCREL(%%rip)\njne .Ltmk%zu",
                call->symbol->name, plain);
        can_return |= tmk_takes_only_registers(call->symbol);
        if (can_return && tmk_is_brief(call->symbol))
            skip_most_calls(writer, plain);
    }
    if (returns) {
        *rejoin = write_timed_call(writer, call, plain);
    } else if (can_return) {
        write_timed_tail_call(writer, call);
    } else {
        tmk_move_stack(writer, effects->stack_operand ? 0 : TMK_RED_ZONE);
        call_hook_about(writer, offsetof(struct tmk_link, jump), call);
    }
    tmk_move_stack(writer, 0);
    tmk_say(writer, ".Ltmk%zu:", plain);
    return returns;
}
