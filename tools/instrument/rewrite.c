#include "tools/instrument/rewrite.h"

#include "tools/instrument/callees.h"
#include "tools/instrument/calls.h"
#include "tools/instrument/counting.h"
#include "tools/instrument/module.h"
#include "tools/instrument/placement.h"
#include "tools/instrument/words.h"

#include <string.h>

enum { CACHE_LINE = 64, TALLY_SIZE = 6, SHORT_JUMP_SIZE = 2 };

struct rewriter {
    struct tmk_listing *listing;
    struct tmk_writer writer;
    const struct tmk_graph *graph;
    size_t copied;                     /* how much of the source is written */
    const struct tmk_statement *ahead; /* the first statement that is not */
    size_t first_label;                /* two for each block: its own, and its detour's */
};

static size_t label_of(const struct rewriter *rewriter, const struct tmk_basic_block *block)
{
    return rewriter->first_label + 2 * (block - rewriter->graph->blocks);
}

static void copy_text(struct rewriter *rewriter, size_t end)
{
    if (end <= rewriter->copied)
        return;
    FILE *out = rewriter->writer.out;
    fwrite(rewriter->listing->source + rewriter->copied, 1, end - rewriter->copied, out);
    fputc('\n', out);
    rewriter->copied = end;
}

/* Copies the source up to a statement, so that what is said next comes before it. */
static struct tmk_writer *before(struct rewriter *rewriter, const struct tmk_statement *statement)
{
    struct tmk_writer *writer = &rewriter->writer;
    if (rewriter->copied < statement->start)
        tmk_yield(writer);
    for (; rewriter->ahead < statement; rewriter->ahead++) {
        /* The program's own directives know nothing of a lowered stack pointer. */
        if (rewriter->ahead->kind == TMK_CFI && writer->announced) {
            copy_text(rewriter, rewriter->ahead->start);
            tmk_announce(writer, 0);
        }
    }
    copy_text(rewriter, statement->start);
    writer->frame = statement->frame;
    writer->syntax = statement->syntax;
    return writer;
}

static struct tmk_writer *after(struct rewriter *rewriter, const struct tmk_statement *statement)
{
    struct tmk_writer *writer = before(rewriter, statement);
    if (rewriter->copied < statement->end)
        tmk_yield(writer);
    copy_text(rewriter, statement->end);
    return writer;
}

/* What is written to the returned stream takes the statement's place. */
static FILE *instead_of(struct rewriter *rewriter, const struct tmk_statement *statement)
{
    tmk_yield(before(rewriter, statement));
    rewriter->copied = statement->end;
    return rewriter->writer.out;
}

/* Tells callers through pointers that the function counts. */
static void write_entry_mark(struct rewriter *rewriter)
{
    const struct tmk_graph *graph = rewriter->graph;
    const struct tmk_basic_block *entry = graph->blocks;
    const struct tmk_statement *next = graph->after_prologue < entry->end
                                           ? graph->after_prologue->first
                                       : entry->ends_fragment ? nullptr
                                                              : entry[1].start;
    if (next)
        tmk_say(before(rewriter, next), "nopl %d(%%rax,%%rax)", TMK_ENTRY_MARK);
}

static void follow_lowered_stack(struct rewriter *rewriter,
                                 const struct tmk_instruction *instruction)
{
    const char *text = instruction->first->text, *split = tmk_stack_operand(instruction);
    if (instruction->first->syntax)
        split += strlen("[rsp");
    bool has_offset = split > text && !strchr(" \t,", split[-1]);
    fprintf(instead_of(rewriter, instruction->first), "%.*s%s%d%s\n", (int)(split - text), text,
            has_offset ? "+" : "", TMK_RED_ZONE, split);
}

static bool takes_detour(const struct tmk_edge *edge)
{
    return edge->from && tmk_needs_detour(edge) && (!edge->to || tmk_edge_has_code(edge));
}

static bool returns_to_runtime(const struct tmk_graph *graph, const struct tmk_basic_block *block)
{
    enum tmk_flow flow = tmk_final_flow(block);
    return block->closed &&
           (flow == TMK_FLOW_RETURN || (flow == TMK_FLOW_JUMP && block->end[-1].last->symbol)) &&
           tmk_is_started_by_runtime(graph->function->symbol);
}

static void write_transfer(struct rewriter *rewriter, const struct tmk_basic_block *block)
{
    const struct tmk_statement *statement = block->end[-1].last;
    const struct tmk_edge *taken = &block->exits[TMK_TAKEN];
    enum tmk_flow flow = tmk_final_flow(block);
    if (returns_to_runtime(rewriter->graph, block))
        tmk_write_vouch(before(rewriter, block->end[-1].first), TMK_VOUCH_FOR_RUNTIME, TMK_GENERAL);
    if (takes_detour(taken)) {
        fprintf(instead_of(rewriter, statement), "%.*s .Ltmk%zu\n",
                (int)tmk_name_length(statement->text), statement->text,
                label_of(rewriter, block) + 1);
    } else if (flow == TMK_FLOW_JUMP && taken->from) {
        if (tmk_edge_has_code(taken))
            tmk_write_edge(before(rewriter, statement), rewriter->graph, taken);
    } else if (flow == TMK_FLOW_CALL ||
               (flow == TMK_FLOW_JUMP &&
                (statement->symbol || !rewriter->graph->has_escaping_labels))) {
        size_t rejoin;
        if (tmk_write_call(before(rewriter, statement), block, &rejoin))
            tmk_say(after(rewriter, statement), ".Ltmk%zu:", rejoin);
    }
}

/* Sets the stack's depth for code that is reached by a jump. */
static void arrive(struct rewriter *rewriter, const struct tmk_basic_block *block)
{
    const struct tmk_edge *only = block->entries;
    bool holds_edge = only && only == &only->from->exits[TMK_TAKEN] &&
                      tmk_final_flow(only->from) == TMK_FLOW_BRANCH && !tmk_needs_detour(only) &&
                      tmk_edge_has_code(only);
    int depth = tmk_depth_in(rewriter->graph, holds_edge ? only->from : block);
    if (!holds_edge && !depth && !rewriter->writer.depth)
        return;
    struct tmk_writer *writer = before(rewriter, block->instructions->first);
    writer->depth = depth;
    if (holds_edge)
        tmk_write_edge(writer, rewriter->graph, only);
    tmk_yield(writer);
}

static void write_instructions(struct rewriter *rewriter, const struct tmk_basic_block *block)
{
    rewriter->writer.red_zone_is_free = rewriter->graph->red_zone_is_free;
    arrive(rewriter, block);
    for (const struct tmk_instruction *each = block->instructions; each < block->end; each++) {
        const struct tmk_effects *effects = each->effects;
        rewriter->writer.red_zone_is_free =
            rewriter->graph->red_zone_is_free && !each->guards_red_zone;
        if (each == block->site && block->body.counts)
            tmk_write_body(before(rewriter, each->first), block);
        if (effects->repeated_read || effects->repeated_write)
            tmk_write_repeat(before(rewriter, each->first), block, each->live, TMK_RCX,
                             effects->repeated_read, effects->repeated_write);
        if (rewriter->writer.depth && effects->stack_operand)
            follow_lowered_stack(rewriter, each);
        else if (rewriter->writer.depth)
            tmk_yield(before(rewriter, each->first));
    }
    write_transfer(rewriter, block);
}

static void write_detour(struct rewriter *rewriter, const struct tmk_basic_block *block)
{
    struct tmk_writer *writer = &rewriter->writer;
    const struct tmk_statement *branch = block->end[-1].last;
    const struct tmk_edge *edge = &block->exits[TMK_TAKEN];
    tmk_frame_change(writer->out, writer->frame, branch->frame);
    writer->frame = branch->frame;
    writer->red_zone_is_free = rewriter->graph->red_zone_is_free && !block->end[-1].guards_red_zone;
    writer->depth = tmk_depth_in(rewriter->graph, block);
    unsigned long file, line;
    if (branch->location && sscanf(branch->location, "%lu %lu", &file, &line) == 2)
        fprintf(writer->out, ".loc %lu %lu\n", file, line);
    tmk_say(writer, ".Ltmk%zu:", label_of(rewriter, block) + 1);
    tmk_write_edge(writer, rewriter->graph, edge);
    if (edge->to) {
        tmk_say(writer, "jmp .Ltmk%zu", label_of(rewriter, edge->to));
    } else {
        size_t unused;
        tmk_write_call(writer, block, &unused);
        tmk_say(writer, "jmp %s", tmk_operands(branch->text));
    }
    writer->depth = 0;
    tmk_yield(writer);
}

/* Detours follow the last instruction of the hot or cold part that they belong to. */
static void write_detours(struct rewriter *rewriter, const struct tmk_basic_block *first,
                          const struct tmk_basic_block *last)
{
    struct tmk_writer *writer = nullptr;
    const struct tmk_frame *frame = nullptr;
    for (const struct tmk_basic_block *block = first; block <= last; block++) {
        if (!takes_detour(&block->exits[TMK_TAKEN]))
            continue;
        if (!writer) {
            writer = after(rewriter, last->end[-1].last);
            tmk_announce(writer, 0);
            frame = writer->frame;
        }
        write_detour(rewriter, block);
    }
    if (writer) {
        tmk_frame_change(writer->out, writer->frame, frame);
        writer->frame = frame;
    }
}

static bool is_padded(const struct tmk_basic_block *block)
{
    return block->start->kind == TMK_ALIGN;
}

/* Added code shifts what follows it. A small loop that came to lie across one more cache line
 * would run much slower than the program's own, so it is moved to the next line. */
static void keep_loop_compact(struct rewriter *rewriter, const struct tmk_basic_block *first)
{
    const struct tmk_loop *loop = first->loop;
    if (!loop || !first->label || !is_padded(first) || first[-1].loop == loop)
        return;
    size_t size = 0;
    const struct tmk_basic_block *block = first;
    for (; block < rewriter->graph->end && block->loop == loop && size <= 2 * CACHE_LINE; block++) {
        if (block->body.counts && !(block->body.tally && block->body.tally->loop))
            size += TALLY_SIZE;
        for (const struct tmk_instruction *each = block->instructions; each < block->end; each++)
            size +=
                each->effects->flow == TMK_FLOW_BRANCH ? SHORT_JUMP_SIZE : each->effects->length;
    }
    size_t longest_skip = (size - 1) % CACHE_LINE;
    if (size <= 2 * CACHE_LINE && longest_skip && block[-1].exits[TMK_TAKEN].to == first)
        fprintf(before(rewriter, first->label)->out, ".p2align 6,,%zu\n", longest_skip);
}

static void write_block(struct rewriter *rewriter, const struct tmk_basic_block *block)
{
    keep_loop_compact(rewriter, block);
    for (const struct tmk_edge *edge = block->entries; edge; edge = edge->next_entry) {
        if (takes_detour(edge)) {
            fprintf(before(rewriter, block->label)->out, ".Ltmk%zu:\n", label_of(rewriter, block));
            break;
        }
    }
    if (block->instructions != block->end)
        write_instructions(rewriter, block);
}

static void write_fall(struct rewriter *rewriter, const struct tmk_basic_block *block)
{
    if (!tmk_edge_has_code(&block->exits[TMK_FALL]))
        return;
    struct tmk_writer *writer = before(rewriter, block[1].start);
    writer->depth = tmk_depth_in(rewriter->graph, block);
    writer->red_zone_is_free = rewriter->graph->red_zone_is_free;
    tmk_write_edge(writer, rewriter->graph, &block->exits[TMK_FALL]);
}

static void write_fragment(struct rewriter *rewriter, const struct tmk_basic_block *first,
                           const struct tmk_basic_block *last)
{
    const struct tmk_basic_block *last_code = last;
    while (last_code > first && last_code->instructions == last_code->end)
        last_code--;
    for (const struct tmk_basic_block *block = first; block <= last; block++) {
        write_block(rewriter, block);
        if (block == last_code)
            write_detours(rewriter, first, block);
        write_fall(rewriter, block);
    }
}

static void write_function(struct rewriter *rewriter, struct tmk_graph *graph)
{
    struct tmk_pool scratch = {};
    tmk_find_liveness(graph);
    tmk_find_loops(&scratch, graph);
    tmk_place_counting(&scratch, graph);

    struct tmk_writer *writer = &rewriter->writer;
    const struct tmk_basic_block *first = graph->blocks;
    rewriter->graph = graph;
    rewriter->first_label = writer->labels;
    writer->labels += 2 * (graph->end - first);

    const struct tmk_function *function = graph->function;
    bool is_known_outside = function->symbol->global || function->symbol->mentioned;
    if (is_known_outside)
        write_entry_mark(rewriter);
    for (const struct tmk_basic_block *block = first; block < graph->end; block++) {
        if (block->ends_fragment) {
            write_fragment(rewriter, first, block);
            first = block + 1;
        }
    }
    if (writer->depth)
        after(rewriter, graph->end[-1].end[-1].last);
    writer->depth = 0;
    tmk_yield(writer);
    if (is_known_outside) {
        copy_text(rewriter, function->text_end);
        tmk_write_twin_place(writer->out, function);
    }
    tmk_pool_free(&scratch);
}

size_t tmk_rewrite(struct tmk_listing *listing, FILE *out)
{
    /* A call depends on whether its target is refused, so all graphs come first. */
    size_t count = 0;
    for (const struct tmk_function *each = listing->functions; each; each = each->next)
        count++;
    struct tmk_graph **graphs = TMK_NEW(&listing->pool, struct tmk_graph *, count);
    count = 0;
    for (struct tmk_function *each = listing->functions; each; each = each->next)
        if (!each->refusal && (graphs[count] = tmk_graph_build(listing, each)))
            count++;

    struct rewriter rewriter = {
        .listing = listing, .writer.out = out, .ahead = listing->statements};
    for (size_t i = 0; i < count; i++)
        write_function(&rewriter, graphs[i]);
    copy_text(&rewriter, listing->source_size);
    tmk_write_module(out, listing);
    return count;
}
