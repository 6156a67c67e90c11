/* A function's loops and nests, and a guess at how often each edge is passed. These only steer
 * where counting code goes: a poor guess costs time, never exactness. */
#ifndef TMK_INSTRUMENT_LOOPS_H
#define TMK_INSTRUMENT_LOOPS_H

#include "tools/instrument/graph.h"

struct tmk_loop {
    struct tmk_basic_block *header;
    struct tmk_loop *outer;
    int depth;
    /* These describe the part of it that lies in nests. */
    tmk_registers written, written_twice; /* by one block, and by more */
    double crossings;                     /* the frequency of entering or leaving */
    bool flags_cross;                     /* the flags are live on such an edge within a nest */
};

enum { TMK_MOST_TALLIES = 12 };

/* Adds up the passes over one edge while control is within a nest. */
struct tmk_tally_slot {
    struct tmk_edge *edge;
    int holder; /* a register, or TMK_NO_REGISTER for the stack slot */
    int slot;   /* on the stack; with a holder, where its value is kept; 0 for none */
    /* If `loop` is set, each pass adds `step` to the register `induction`, and nothing else in the
     * loop changes that. The tally then takes its difference between entry and exit. */
    const struct tmk_loop *loop;
    int induction;
    int64_t step;
};

/* Blocks that can all reach each other without a call or a change of the stack pointer. No marker
 * can run within it, so its counts wait until control leaves. */
struct tmk_nest {
    tmk_registers used, live;
    tmk_registers holders, inductions; /* of its tallies */
    double entries;                    /* their frequency */
    int tally_count, slot_count;
    struct tmk_tally_slot tallies[TMK_MOST_TALLIES];
};

/* Needs liveness. Sets each block's loop and nest, and each edge's frequency. */
void tmk_find_loops(struct tmk_pool *pool, struct tmk_graph *graph);

bool tmk_loop_contains(const struct tmk_loop *loop, const struct tmk_basic_block *block);

/* Where the text of an instruction names the stack pointer in an address, or null. */
const char *tmk_stack_operand(const struct tmk_instruction *instruction);

#endif
