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

bool tmk_write_call(struct tmk_writer *writer, const struct tmk_basic_block *block, size_t *rejoin)
{
    const struct tmk_instruction *instruction = &block->end[-1];
    const struct tmk_statement *call = instruction->last;
    enum tmk_callee callee = tmk_classify_callee(call->symbol);
    if (callee == TMK_CALLEE_COPY || callee == TMK_CALLEE_FILL) {
        tmk_write_repeat(writer, block, TMK_GENERAL, TMK_RDX, callee == TMK_CALLEE_COPY, 1);
        return false;
    }
    if (callee == TMK_CALLEE_INSTRUMENTED || callee == TMK_CALLEE_RUNTIME)
        return false;

    size_t plain = writer->labels++;
    if (callee == TMK_CALLEE_ELSEWHERE) {
        call->symbol->probed = true;
        tmk_say(writer, "cmpq $0," TMK_TWIN_FORMAT "@GOTPCREL(%%rip)\njne .Ltmk%zu",
                call->symbol->name, plain);
    }
    bool returns = instruction->effects->flow == TMK_FLOW_CALL;
    if (!returns) {
        bool spares_red_zone = instruction->follows_pop && !instruction->effects->stack_operand;
        tmk_move_stack(writer, spares_red_zone ? TMK_RED_ZONE : 0);
        call_hook_about(writer, offsetof(struct tmk_link, jump), call);
        tmk_move_stack(writer, 0);
    } else {
        if (call->symbol && tmk_is_brief(call->symbol))
            skip_most_calls(writer, plain);
        call_hook_about(writer, offsetof(struct tmk_link, leave), call);
        /* The timed copy of the call stays in line, within the same exception range. */
        *rejoin = writer->labels++;
        tmk_say(writer, "jne .Ltmk%zu", plain);
        tmk_yield(writer);
        fprintf(writer->out, "%s\n", call->text);
        call_hook(writer, offsetof(struct tmk_link, back));
        tmk_say(writer, "jmp .Ltmk%zu", *rejoin);
    }
    tmk_say(writer, ".Ltmk%zu:", plain);
    return returns;
}
