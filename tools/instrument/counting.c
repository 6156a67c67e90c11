#include "tools/instrument/counting.h"

#include "tools/instrument/module.h"

#include <inttypes.h>
#include <stdlib.h>

/* A change to the thread's counts, skipped while the module is not attached. */
struct update {
    struct tmk_writer *writer;
    const char *counts;
    size_t label;
};

struct operand {
    char text[16];
};

static struct update begin_update(struct tmk_loan *loan)
{
    struct tmk_writer *writer = loan->writer;
    struct update update = {writer, tmk_borrow_register(loan), writer->labels++};
    tmk_borrow_flags(loan);
    tmk_say(writer, "mov " TMK_LINK "(%%rip),%s\ntest %s,%s\njz .Ltmk%zu", update.counts,
            update.counts, update.counts, update.label);
    return update;
}

static void add_register(const struct update *update, int quantity, const char *name)
{
    tmk_say(update->writer, "add %s,%%fs:%d(%s)", name, 8 * quantity, update->counts);
}

static void add_constant(const struct update *update, int quantity, int64_t amount)
{
    if (amount)
        tmk_say(update->writer, "addq $%" PRId64 ",%%fs:%d(%s)", amount, 8 * quantity,
                update->counts);
}

static void end_update(const struct update *update)
{
    tmk_say(update->writer, ".Ltmk%zu:", update->label);
}

static struct operand operand_of(const struct tmk_tally_slot *tally)
{
    struct operand operand;
    if (tally->holder == TMK_NO_REGISTER)
        snprintf(operand.text, sizeof operand.text, "%d(%%rsp)", -8 * (tally->slot & 31));
    else
        snprintf(operand.text, sizeof operand.text, "%s", tmk_register_name(tally->holder));
    return operand;
}

/* A nest in which nothing is tallied is as good as none. */
static const struct tmk_nest *nest_at(const struct tmk_basic_block *block)
{
    return block && block->nest && block->nest->tally_count ? block->nest : nullptr;
}

static struct tmk_loan open_loan_in(struct tmk_writer *writer, const struct tmk_basic_block *block,
                                    tmk_registers live)
{
    const struct tmk_nest *nest = nest_at(block);
    return tmk_open_loan(writer, live | (nest ? nest->inductions : 0), nest ? nest->holders : 0);
}

int tmk_depth_in(const struct tmk_graph *graph, const struct tmk_basic_block *block)
{
    return nest_at(block) && block->nest->slot_count && !graph->red_zone_is_free ? TMK_RED_ZONE : 0;
}

static void write_pass(struct tmk_writer *writer, const struct tmk_edge *edge, tmk_registers live)
{
    const struct tmk_tally_slot *tally = edge->tally;
    if (!edge->counts || (tally && tally->loop))
        return;
    struct tmk_loan loan = open_loan_in(writer, edge->from, live);
    if (!tally) {
        struct update update = begin_update(&loan);
        for (int quantity = 0; quantity < TMK_QUANTITIES; quantity++)
            add_constant(&update, quantity, edge->increment[quantity]);
        end_update(&update);
    } else if (tally->holder != TMK_NO_REGISTER) {
        const char *holder = tmk_register_name(tally->holder);
        tmk_say(writer, "lea 1(%s),%s", holder, holder);
    } else if (live & TMK_FLAGS) {
        const char *scratch = tmk_borrow_register(&loan);
        struct operand slot = operand_of(tally);
        tmk_say(writer, "mov %s,%s\nlea 1(%s),%s\nmov %s,%s", slot.text, scratch, scratch, scratch,
                scratch, slot.text);
    } else {
        tmk_say(writer, "addq $1,%s", operand_of(tally).text);
    }
    tmk_repay(&loan);
}

void tmk_write_body(struct tmk_writer *writer, const struct tmk_basic_block *block)
{
    write_pass(writer, &block->body, block->site->live);
}

void tmk_write_repeat(struct tmk_writer *writer, const struct tmk_basic_block *block,
                      tmk_registers live, int count, int read, int written)
{
    struct tmk_loan loan = open_loan_in(writer, block, live);
    loan.taken |= 1U << count;
    int size = read ? read : written;
    const char *bytes = size == 1 ? tmk_register_name(count) : tmk_borrow_register(&loan);
    struct update update = begin_update(&loan);
    if (size != 1)
        tmk_say(writer, "imul $%d,%s,%s", size, tmk_register_name(count), bytes);
    if (read)
        add_register(&update, TMK_BYTES_READ, bytes);
    if (written)
        add_register(&update, TMK_BYTES_WRITTEN, bytes);
    end_update(&update);
    tmk_repay(&loan);
}

void tmk_write_vouch(struct tmk_writer *writer, int kind, tmk_registers live)
{
    struct tmk_loan loan = tmk_open_loan(writer, live, 0);
    const char *word = tmk_borrow_register(&loan);
    struct update update = begin_update(&loan);
    tmk_say(writer, "mov %%fs:%d(%s),%s", 8 * TMK_BYTES_READ, update.counts, word);
    tmk_say(writer, "lea %d(,%s,4),%s", kind, word, word);
    tmk_say(writer, "mov %s,%%fs:%d(%s)", word, TMK_VOUCH_AT, update.counts);
    end_update(&update);
    tmk_repay(&loan);
}

static bool watches(const struct tmk_nest *nest, const struct tmk_tally_slot *tally,
                    const struct tmk_basic_block *block)
{
    return tally->loop && block && block->nest == nest && tmk_loop_contains(tally->loop, block);
}

/* 1 if the edge ends a stretch over which the tally watches its register, -1 if it starts one. */
static int crossing(const struct tmk_nest *nest, int index, const struct tmk_edge *edge)
{
    const struct tmk_tally_slot *tally = &nest->tallies[index];
    return watches(nest, tally, edge->from) - watches(nest, tally, edge->to);
}

static bool is_zero_after(const struct tmk_basic_block *block, int number)
{
    for (const struct tmk_instruction *each = block->end;
         !block->closed && each > block->instructions;) {
        const struct tmk_effects *effects = (--each)->effects;
        if (effects->system || effects->writes & 1U << number)
            return effects->zeroes;
    }
    return false;
}

static void write_crossings(struct tmk_loan *loan, const struct tmk_nest *nest,
                            const struct tmk_edge *edge)
{
    for (int i = 0; i < nest->tally_count; i++) {
        const struct tmk_tally_slot *tally = &nest->tallies[i];
        int direction = crossing(nest, i, edge);
        if (direction && !is_zero_after(edge->from, tally->induction)) {
            tmk_borrow_flags(loan);
            tmk_say(loan->writer, "%s %s,%s", (direction > 0) == (tally->step > 0) ? "add" : "sub",
                    tmk_register_name(tally->induction), operand_of(tally).text);
        }
    }
}

/* The division is exact, so an odd divisor becomes its inverse modulo 2^64. */
static void divide_by_step(struct tmk_writer *writer, const struct tmk_tally_slot *tally,
                           const char *scratch)
{
    uint64_t odd = llabs(tally->step);
    int shift = __builtin_ctzll(odd);
    odd >>= shift;
    struct operand operand = operand_of(tally);
    if (shift)
        tmk_say(writer, "shrq $%d,%s", shift, operand.text);
    if (odd == 1)
        return;
    uint64_t inverse = odd;
    while (inverse * odd != 1)
        inverse *= 2 - inverse * odd;
    tmk_say(writer, "movabs $%" PRIu64 ",%s\nimul %s,%s\nmov %s,%s", inverse, scratch, operand.text,
            scratch, scratch, operand.text);
}

static void flush_quantity(const struct update *update, const struct tmk_nest *nest, int quantity,
                           int64_t constant, const char *sum, const char *term)
{
    int terms = 0;
    for (const struct tmk_tally_slot *tally = nest->tallies;
         tally < nest->tallies + nest->tally_count; tally++) {
        int64_t weight = tally->edge->increment[quantity];
        if (!weight)
            continue;
        tmk_say(update->writer, "imul $%" PRId64 ",%s,%s", weight, operand_of(tally).text,
                terms ? term : sum);
        if (terms++)
            tmk_say(update->writer, "add %s,%s", term, sum);
    }
    if (!terms) {
        add_constant(update, quantity, constant);
        return;
    }
    if (constant)
        tmk_say(update->writer, "add $%" PRId64 ",%s", constant, sum);
    add_register(update, quantity, sum);
}

static void leave_nest(struct tmk_writer *writer, const struct tmk_nest *nest,
                       const struct tmk_edge *edge)
{
    struct tmk_loan loan = tmk_open_loan(writer, tmk_live_on(edge), nest->holders);
    write_crossings(&loan, nest, edge);
    const char *sum = tmk_borrow_register(&loan);
    const char *term = nest->tally_count > 1 ? tmk_borrow_register(&loan) : sum;
    struct update update = begin_update(&loan);
    for (int i = 0; i < nest->tally_count; i++)
        if (nest->tallies[i].loop)
            divide_by_step(writer, &nest->tallies[i], sum);
    for (int quantity = 0; quantity < TMK_QUANTITIES; quantity++)
        flush_quantity(&update, nest, quantity, edge->increment[quantity], sum, term);
    end_update(&update);
    tmk_repay(&loan);

    for (int i = 0; i < nest->tally_count; i++) {
        const struct tmk_tally_slot *tally = &nest->tallies[i];
        if (tally->slot && tally->holder != TMK_NO_REGISTER)
            tmk_say(writer, "mov %d(%%rsp),%s", -8 * tally->slot, operand_of(tally).text);
    }
}

static void enter_nest(struct tmk_writer *writer, const struct tmk_nest *nest)
{
    for (int i = 0; i < nest->tally_count; i++) {
        const struct tmk_tally_slot *tally = &nest->tallies[i];
        if (tally->slot && tally->holder != TMK_NO_REGISTER)
            tmk_say(writer, "mov %s,%d(%%rsp)", operand_of(tally).text, -8 * tally->slot);
        tmk_say(writer, "movq $0,%s", operand_of(tally).text);
    }
}

bool tmk_edge_has_code(const struct tmk_edge *edge)
{
    const struct tmk_nest *nest = nest_at(edge->from);
    if (!edge->from)
        return false;
    if (edge->counts || nest != nest_at(edge->to))
        return true;
    for (int i = 0; nest && i < nest->tally_count; i++)
        if (crossing(nest, i, edge))
            return true;
    return false;
}

void tmk_write_edge(struct tmk_writer *writer, const struct tmk_graph *graph,
                    const struct tmk_edge *edge)
{
    const struct tmk_nest *from = nest_at(edge->from), *to = nest_at(edge->to);
    bool leaves = from && from != to;
    if (to && to == from) {
        struct tmk_loan loan = tmk_open_loan(writer, tmk_live_on(edge), 0);
        write_crossings(&loan, to, edge);
        tmk_repay(&loan);
    }
    if (leaves)
        leave_nest(writer, from, edge);
    else
        write_pass(writer, edge, tmk_live_on(edge));
    tmk_move_stack(writer, tmk_depth_in(graph, edge->to));
    if (to && to != from) {
        enter_nest(writer, to);
        struct tmk_loan loan = tmk_open_loan(writer, tmk_live_on(edge), 0);
        write_crossings(&loan, to, edge);
        tmk_repay(&loan);
    }
}
