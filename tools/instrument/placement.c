#include "tools/instrument/placement.h"

#include <float.h>
#include <stdlib.h>

/* Rough prices, in instructions. */
enum { PRICE_UPDATE = 6, PRICE_SPILL = 3, PRICE_FLAGS = 25, PRICE_DETOUR = 3, PRICE_TALLY = 1 };
enum { LONGEST_STEP = 1 << 20, FIRST_TALLY_SLOT = 5 };
enum { MOST_HOLDERS = 5 }; /* of nine registers; one may be the frame's base, and three are lent */

/* A point before or after a block, in a forest of the points that tree edges join. */
struct point {
    struct point *parent;
    size_t size;
    int64_t unrecorded[TMK_QUANTITIES]; /* work that is done but not counted, beyond the parent's */
};

bool tmk_needs_detour(const struct tmk_edge *edge)
{
    const struct tmk_basic_block *to = edge->to;
    if (edge != &edge->from->exits[TMK_TAKEN] || tmk_final_flow(edge->from) != TMK_FLOW_BRANCH)
        return false;
    return !to || to->open || to->entries->next_entry || to->instructions == to->end;
}

/* Follows each register through the block as another's starting value plus a constant. */
static void find_steps(const struct tmk_basic_block *block, int64_t steps[TMK_REGISTER_COUNT])
{
    int origins[TMK_REGISTER_COUNT];
    for (int i = 0; i < TMK_REGISTER_COUNT; i++) {
        origins[i] = i;
        steps[i] = 0;
    }
    for (const struct tmk_instruction *each = block->instructions; each < block->end; each++) {
        const struct tmk_effects *effects = each->effects;
        if (effects->is_sum) {
            origins[effects->to] = origins[effects->from];
            steps[effects->to] = steps[effects->from] + effects->addend;
            continue;
        }
        for (tmk_registers left = effects->writes; left; left &= left - 1)
            origins[__builtin_ctz(left)] = TMK_NO_REGISTER;
    }
    for (int i = 0; i < TMK_REGISTER_COUNT; i++)
        if (origins[i] != i || llabs(steps[i]) > LONGEST_STEP)
            steps[i] = 0;
}

/* Looks for a register that counts the block's runs already, over as wide a loop as possible. */
static struct tmk_tally_slot find_induction(struct tmk_basic_block *block)
{
    struct tmk_tally_slot best = {};
    double best_price = block->body.frequency * PRICE_TALLY;
    int64_t steps[TMK_REGISTER_COUNT];
    find_steps(block, steps);
    for (int i = 0; i < TMK_REGISTER_COUNT; i++) {
        for (const struct tmk_loop *loop = block->loop;
             steps[i] && loop && !(loop->written_twice & 1U << i); loop = loop->outer) {
            bool is_awkward = __builtin_popcountll(llabs(steps[i])) > 1;
            double price = loop->crossings * (is_awkward ? 1.01 : 1);
            if (!loop->flags_cross && price < best_price) {
                best = (struct tmk_tally_slot){.loop = loop, .induction = i, .step = steps[i]};
                best_price = price;
            }
        }
    }
    return best;
}

static double price_of_update(tmk_registers live)
{
    return PRICE_UPDATE + (live & TMK_FLAGS ? PRICE_FLAGS : 0) +
           (TMK_CALLER_SAVED & ~live ? 0 : PRICE_SPILL);
}

/* A tally in a register leaves the flags alone, but there may be no register for it. */
static double price_in(const struct tmk_nest *nest, tmk_registers live)
{
    if (!nest)
        return price_of_update(live);
    return PRICE_TALLY * (live & TMK_FLAGS ? 4 : 1);
}

static double price_before(const struct tmk_instruction *instruction)
{
    bool spills = !(TMK_CALLER_SAVED & ~instruction->live);
    return price_of_update(instruction->live) + (spills && instruction->guards_red_zone);
}

static void price_body(const struct tmk_graph *graph, struct tmk_basic_block *block)
{
    block->site = block == graph->blocks ? graph->after_prologue : block->instructions;
    if (block->site == block->end) {
        block->site = block->instructions;
        block->body.cost = DBL_MAX;
        return;
    }
    for (const struct tmk_instruction *each = block->site; each < block->end; each++)
        if (!each->glued && price_before(each) <= price_before(block->site))
            block->site = each;
    const struct tmk_loop *loop = block->nest ? find_induction(block).loop : nullptr;
    block->body.cost =
        loop ? loop->crossings : block->body.frequency * price_in(block->nest, block->site->live);
}

static struct tmk_nest *nest_of(const struct tmk_edge *edge)
{
    return edge->to && edge->to->nest == edge->from->nest ? edge->from->nest : nullptr;
}

static void price_exit(struct tmk_edge *edge)
{
    bool joins_flush = edge->from->nest && !nest_of(edge);
    double price = joins_flush ? PRICE_TALLY
                               : price_in(nest_of(edge), tmk_live_on(edge)) + 0.01 +
                                     (tmk_needs_detour(edge) ? PRICE_DETOUR : 0);
    edge->cost = edge->frequency * price;
}

/* Ties go by address, which is the order of the text, so that builds are reproducible. */
static int compare(double a, double b, const void *first, const void *second)
{
    return a != b ? (a < b) - (a > b) : (first > second) - (first < second);
}

static int by_falling_cost(const void *first, const void *second)
{
    const struct tmk_edge *a = *(struct tmk_edge *const *)first;
    const struct tmk_edge *b = *(struct tmk_edge *const *)second;
    return compare(a->cost, b->cost, a, b);
}

/* Point 0 is "anywhere". */
static struct point *point_at(const struct tmk_graph *graph, struct point *points,
                              const struct tmk_basic_block *block, bool after)
{
    if (block && block->instructions == block->end)
        after = false;
    if (!block || (after ? block->closed : block->open))
        return points;
    return &points[1 + 2 * (block - graph->blocks) + after];
}

static struct point *add_path(struct point *point, int sign, int64_t sum[TMK_QUANTITIES])
{
    for (; point->parent; point = point->parent)
        for (int quantity = 0; quantity < TMK_QUANTITIES; quantity++)
            sum[quantity] += sign * point->unrecorded[quantity];
    return point;
}

/* One step of Kruskal's algorithm: the edge joins two trees, or else closes a cycle. */
static void settle(const struct tmk_graph *graph, struct point *points, struct tmk_edge *edge)
{
    bool is_body = edge == &edge->from->body;
    int64_t *excess = edge->increment;
    for (int quantity = 0; is_body && quantity < TMK_QUANTITIES; quantity++)
        excess[quantity] = edge->from->work[quantity];
    struct point *from = add_path(point_at(graph, points, edge->from, !is_body), 1, excess);
    struct point *to = add_path(point_at(graph, points, edge->to, is_body), -1, excess);
    if (from == to) {
        for (int quantity = 0; quantity < TMK_QUANTITIES; quantity++)
            edge->counts |= excess[quantity] != 0;
        return;
    }
    struct point *child = to->size <= from->size ? to : from;
    child->parent = child == to ? from : to;
    child->parent->size += child->size + 1;
    for (int quantity = 0; quantity < TMK_QUANTITIES; quantity++) {
        child->unrecorded[quantity] = child == to ? excess[quantity] : -excess[quantity];
        excess[quantity] = 0;
    }
}

/* Takes a register that the nest never touches: a dead one, or else one worth setting aside. */
static void give_tally(struct tmk_edge *edge)
{
    struct tmk_nest *nest = nest_of(edge);
    struct tmk_tally_slot *tally = edge->tally = &nest->tallies[nest->tally_count++];
    if (edge == &edge->from->body)
        *tally = find_induction(edge->from);
    tally->edge = edge;
    if (tally->loop)
        nest->inductions |= 1U << tally->induction;

    int frame_base = tmk_frame_base(edge->from->start->frame);
    tmk_registers spare = TMK_CALLER_SAVED & ~nest->used & ~nest->holders &
                          ~(frame_base == TMK_NO_REGISTER ? 0 : 1U << frame_base);
    if (__builtin_popcount(nest->holders) == MOST_HOLDERS)
        spare = 0;
    tmk_registers dead = spare & ~nest->live;
    bool is_busy = !tally->loop || tally->loop->crossings > 4 * nest->entries;
    tmk_registers choice = dead ? dead : is_busy ? spare : 0;
    tally->holder = choice ? 31 - __builtin_clz(choice) : TMK_NO_REGISTER;
    if (choice)
        nest->holders |= 1U << tally->holder;
    if (!dead)
        tally->slot = FIRST_TALLY_SLOT + nest->slot_count++;
}

static int by_falling_frequency(const void *first, const void *second)
{
    const struct tmk_edge *a = *(struct tmk_edge *const *)first;
    const struct tmk_edge *b = *(struct tmk_edge *const *)second;
    return compare(a->frequency, b->frequency, a, b);
}

static void give_tallies(struct tmk_edge **edges, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const struct tmk_nest *nest = nest_of(edges[i]);
        if (edges[i]->counts && nest && edges[i]->frequency > nest->entries / 2)
            edges[kept++] = edges[i];
    }
    qsort(edges, kept, sizeof *edges, by_falling_frequency);
    for (size_t i = 0; i < kept; i++)
        if (nest_of(edges[i])->tally_count < TMK_MOST_TALLIES)
            give_tally(edges[i]);
}

void tmk_place_counting(struct tmk_pool *pool, struct tmk_graph *graph)
{
    size_t blocks = graph->end - graph->blocks, count = 0;
    struct tmk_edge **edges = TMK_NEW(pool, struct tmk_edge *, (1 + TMK_EXITS) * blocks);
    for (struct tmk_basic_block *block = graph->blocks; block < graph->end; block++) {
        if (block->instructions != block->end) {
            price_body(graph, block);
            edges[count++] = &block->body;
        }
        for (int exit = 0; exit < TMK_EXITS; exit++) {
            if (block->exits[exit].from) {
                price_exit(&block->exits[exit]);
                edges[count++] = &block->exits[exit];
            }
        }
    }
    qsort(edges, count, sizeof *edges, by_falling_cost);
    struct point *points = TMK_NEW(pool, struct point, 1 + 2 * blocks);
    for (size_t i = 0; i < count; i++)
        settle(graph, points, edges[i]);
    give_tallies(edges, count);
}
