#include "tools/instrument/writer.h"

#include <stdarg.h>

enum { FIRST_REGISTER_SLOT = 2 };

const char *tmk_register_name(int number)
{
    static const char *const names[TMK_REGISTER_COUNT] = {
        "%rax", "%rcx", "%rdx", "%rbx", "%rsp", "%rbp", "%rsi", "%rdi",
        "%r8",  "%r9",  "%r10", "%r11", "%r12", "%r13", "%r14", "%r15"};
    return names[number];
}

void tmk_announce(struct tmk_writer *writer, int depth)
{
    if (depth != writer->announced && tmk_frame_base(writer->frame) == TMK_RSP)
        fprintf(writer->out, ".cfi_adjust_cfa_offset %d\n", depth - writer->announced);
    writer->announced = depth;
}

void tmk_say(struct tmk_writer *writer, const char *format, ...)
{
    if (writer->syntax && !writer->in_passage)
        fputs(".att_syntax\n", writer->out);
    writer->in_passage = true;
    tmk_announce(writer, writer->depth);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(writer->out, format, arguments);
    va_end(arguments);
    fputc('\n', writer->out);
}

void tmk_yield(struct tmk_writer *writer)
{
    tmk_announce(writer, writer->depth);
    if (writer->syntax && writer->in_passage)
        fprintf(writer->out, "%s\n", writer->syntax);
    writer->in_passage = false;
}

void tmk_move_stack(struct tmk_writer *writer, int depth)
{
    if (depth != writer->depth)
        tmk_say(writer, "lea %d(%%rsp),%%rsp", writer->depth - depth);
    writer->depth = depth;
}

struct tmk_loan tmk_open_loan(struct tmk_writer *writer, tmk_registers live, tmk_registers taken)
{
    int frame_base = tmk_frame_base(writer->frame);
    if (frame_base != TMK_NO_REGISTER)
        taken |= 1U << frame_base;
    return (struct tmk_loan){
        .writer = writer, .live = live, .taken = taken, .depth = writer->depth};
}

static void reach_slots(struct tmk_writer *writer)
{
    if (!writer->red_zone_is_free)
        tmk_move_stack(writer, TMK_RED_ZONE);
}

const char *tmk_borrow_register(struct tmk_loan *loan)
{
    tmk_registers spare = TMK_CALLER_SAVED & ~loan->taken, dead = spare & ~loan->live;
    int number = 31 - __builtin_clz(dead ? dead : spare);
    loan->taken |= 1U << number;
    if (!dead) {
        reach_slots(loan->writer);
        tmk_say(loan->writer, "mov %s,%d(%%rsp)", tmk_register_name(number),
                -8 * (FIRST_REGISTER_SLOT + loan->saved_count));
        loan->saved[loan->saved_count++] = number;
    }
    return tmk_register_name(number);
}

void tmk_borrow_flags(struct tmk_loan *loan)
{
    struct tmk_writer *writer = loan->writer;
    if (!(loan->live & TMK_FLAGS) || loan->saved_flags)
        return;
    loan->saved_flags = true;
    reach_slots(writer);
    tmk_say(writer, "pushfq");
    writer->depth += 8;
    tmk_move_stack(writer, writer->depth - 8);
}

void tmk_repay(struct tmk_loan *loan)
{
    struct tmk_writer *writer = loan->writer;
    for (int i = 0; i < loan->saved_count; i++)
        tmk_say(writer, "mov %d(%%rsp),%s", -8 * (FIRST_REGISTER_SLOT + i),
                tmk_register_name(loan->saved[i]));
    if (loan->saved_flags) {
        tmk_move_stack(writer, writer->depth + 8);
        tmk_say(writer, "popfq");
        writer->depth -= 8;
    }
    tmk_move_stack(writer, loan->depth);
}
