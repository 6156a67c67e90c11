#include "tools/instrument/loops.h"

#include <string.h>

enum { GUESSED_TRIPS = 16, DEEPEST_GUESS = 64 };

/* A depth-first search. A block lies below another if its `reached` and `left` are within theirs.
 */
struct search {
    struct tmk_graph *graph;
    struct visit {
        size_t reached, left;
        int next_exit;
        bool barred;
    } *visits;
    struct tmk_basic_block **finished; /* in the order of leaving */
    size_t count;
    struct tmk_basic_block **stack;
};

static struct visit *visit_of(const struct search *search, const struct tmk_basic_block *block)
{
    return &search->visits[block - search->graph->blocks];
}

static void explore(struct search *search)
{
    size_t time = 0, depth = 0;
    for (struct tmk_basic_block *root = search->graph->blocks; root < search->graph->end; root++) {
        for (struct tmk_basic_block *next = root; next || depth;) {
            if (next && !visit_of(search, next)->reached && !visit_of(search, next)->barred) {
                visit_of(search, next)->reached = ++time;
                search->stack[depth++] = next;
            }
            next = nullptr;
            if (!depth)
                break;
            struct tmk_basic_block *block = search->stack[depth - 1];
            struct visit *visit = visit_of(search, block);
            if (visit->next_exit < TMK_EXITS) {
                next = block->exits[visit->next_exit++].to;
            } else {
                visit->left = ++time;
                search->finished[search->count++] = search->stack[--depth];
            }
        }
    }
}

static bool is_below(const struct search *search, const struct tmk_basic_block *block,
                     const struct tmk_basic_block *above)
{
    return visit_of(search, block)->reached >= visit_of(search, above)->reached &&
           visit_of(search, block)->left <= visit_of(search, above)->left;
}

/* Walks back from the edges that return to `header`. Inner loops are already known. */
static void gather_loop(struct tmk_pool *pool, struct search *search,
                        struct tmk_basic_block *header)
{
    struct tmk_loop *loop = nullptr;
    size_t depth = 0;
    search->stack[depth++] = header;
    while (depth) {
        for (struct tmk_edge *edge = search->stack[--depth]->entries; edge;
             edge = edge->next_entry) {
            struct tmk_basic_block *block = edge->from;
            if (!is_below(search, block, header))
                continue;
            if (!loop) {
                header->loop = loop = TMK_NEW(pool, struct tmk_loop, 1);
                loop->header = header;
            }
            struct tmk_loop *inner = block->loop;
            while (inner && inner->outer)
                inner = inner->outer;
            if (inner == loop)
                continue;
            *(inner ? &inner->outer : &block->loop) = loop;
            search->stack[depth++] = inner ? inner->header : block;
        }
    }
}

bool tmk_loop_contains(const struct tmk_loop *loop, const struct tmk_basic_block *block)
{
    const struct tmk_loop *around = block ? block->loop : nullptr;
    while (around && around->depth > loop->depth)
        around = around->outer;
    return around == loop;
}

static double likelihood(const struct tmk_edge *edge)
{
    if (!edge->from)
        return 0;
    if (edge->from->loop && !tmk_loop_contains(edge->from->loop, edge->to))
        return 1.0 / (GUESSED_TRIPS - 1);
    if (edge->to && edge->to->loop &&
        edge->to->loop->depth > (edge->from->loop ? edge->from->loop->depth : 0))
        return 2;
    return edge->to && tmk_final_flow(edge->to) == TMK_FLOW_CALL ? 0.5 : 1;
}

static void guess_frequencies(const struct search *search)
{
    for (size_t i = search->count; i-- > 0;) {
        struct tmk_loop *loop = search->finished[i]->loop;
        if (loop && loop->header == search->finished[i])
            loop->depth = 1 + (loop->outer ? loop->outer->depth : 0);
    }
    for (size_t i = search->count; i-- > 0;) {
        struct tmk_basic_block *block = search->finished[i];
        double frequency = block->open;
        for (const struct tmk_edge *edge = block->entries; edge; edge = edge->next_entry)
            frequency += edge->frequency; /* still 0 on the edges that return */
        if (block->loop && block->loop->header == block && block->loop->depth < DEEPEST_GUESS)
            frequency *= GUESSED_TRIPS;
        block->body.frequency = frequency;
        double fall = likelihood(&block->exits[TMK_FALL]);
        double taken = likelihood(&block->exits[TMK_TAKEN]);
        if (fall + taken > 0) {
            block->exits[TMK_FALL].frequency = frequency * fall / (fall + taken);
            block->exits[TMK_TAKEN].frequency = frequency * taken / (fall + taken);
        }
    }
}

const char *tmk_stack_operand(const struct tmk_instruction *instruction)
{
    const char *pattern = instruction->first->syntax ? "[rsp" : "(%rsp";
    const char *found = instruction->whole ? strstr(instruction->first->text, pattern) : nullptr;
    return found && !strstr(found + 1, pattern) ? found : nullptr;
}

/* A nest keeps its tallies below the stack pointer, and moves that if the space is taken. */
static bool fits_a_nest(const struct tmk_graph *graph, const struct tmk_basic_block *block)
{
    if (block->open || block->closed || !block->loop || (block->writes & 1U << TMK_RSP))
        return false;
    for (const struct tmk_instruction *each = block->instructions; each < block->end; each++) {
        const struct tmk_effects *effects = each->effects;
        bool pins_stack =
            effects->stack_value || (effects->stack_operand && !tmk_stack_operand(each));
        if (effects->system || (pins_stack && !graph->red_zone_is_free))
            return false;
    }
    return true;
}

/* The second half of Kosaraju's algorithm for strongly connected components. */
static void gather_nest(struct tmk_pool *pool, struct search *search, struct tmk_basic_block *root)
{
    struct tmk_nest *nest = nullptr;
    size_t depth = 0;
    search->stack[depth++] = root;
    visit_of(search, root)->barred = true;
    while (depth) {
        for (struct tmk_edge *edge = search->stack[--depth]->entries; edge;
             edge = edge->next_entry) {
            struct visit *visit = visit_of(search, edge->from);
            if (visit->barred && edge->from != root)
                continue;
            if (!nest)
                root->nest = nest = TMK_NEW(pool, struct tmk_nest, 1);
            edge->from->nest = nest;
            if (!visit->barred)
                search->stack[depth++] = edge->from;
            visit->barred = true;
        }
    }
}

static void note_crossing(const struct tmk_edge *edge, const struct tmk_basic_block *inside,
                          const struct tmk_basic_block *outside)
{
    if (!inside || !inside->nest)
        return;
    bool same_nest = outside && outside->nest == inside->nest;
    for (struct tmk_loop *loop = inside->loop; loop; loop = loop->outer) {
        if (same_nest && tmk_loop_contains(loop, outside))
            break;
        loop->crossings += edge->frequency;
        loop->flags_cross |= same_nest && (tmk_live_on(edge) & TMK_FLAGS);
    }
}

static void describe(struct tmk_basic_block *block)
{
    for (int exit = 0; exit < TMK_EXITS; exit++) {
        const struct tmk_edge *edge = &block->exits[exit];
        if (!edge->from)
            continue;
        note_crossing(edge, block, edge->to);
        note_crossing(edge, edge->to, block);
        if (edge->to && edge->to->nest && edge->to->nest != block->nest)
            edge->to->nest->entries += edge->frequency;
    }
    if (!block->nest)
        return;
    block->nest->live |= block->live;
    for (const struct tmk_instruction *each = block->instructions; each < block->end; each++)
        block->nest->used |= tmk_reads(each) | each->effects->writes;
    for (struct tmk_loop *loop = block->loop; loop; loop = loop->outer) {
        loop->written_twice |= loop->written & block->writes;
        loop->written |= block->writes;
    }
}

void tmk_find_loops(struct tmk_pool *pool, struct tmk_graph *graph)
{
    size_t count = graph->end - graph->blocks;
    struct search search = {.graph = graph,
                            .visits = TMK_NEW(pool, struct visit, count),
                            .finished = TMK_NEW(pool, struct tmk_basic_block *, count),
                            .stack = TMK_NEW(pool, struct tmk_basic_block *, count)};
    explore(&search);
    for (size_t i = 0; i < search.count; i++)
        gather_loop(pool, &search, search.finished[i]);
    guess_frequencies(&search);

    search.count = 0;
    for (struct tmk_basic_block *block = graph->blocks; block < graph->end; block++)
        *visit_of(&search, block) = (struct visit){.barred = !fits_a_nest(graph, block)};
    explore(&search);
    for (size_t i = search.count; i-- > 0;)
        if (!visit_of(&search, search.finished[i])->barred)
            gather_nest(pool, &search, search.finished[i]);
    for (struct tmk_basic_block *block = graph->blocks; block < graph->end; block++)
        describe(block);
}
