/* A function as a graph of basic blocks. */
#ifndef TMK_INSTRUMENT_GRAPH_H
#define TMK_INSTRUMENT_GRAPH_H

#include "tools/instrument/decode.h"
#include "tools/instrument/listing.h"

struct tmk_instruction {
    const struct tmk_effects *effects;
    struct tmk_statement *first, *last; /* a prefix may be a statement of its own */
    tmk_registers live;                 /* before it */
    bool glued;                         /* nothing may come between it and the one before */
    bool guards_red_zone; /* saved registers may lie there, in a prologue or epilogue */
    bool whole;           /* it is one statement, so its text can be changed */
};

/* A way from one point to another, on which counting code can be put. */
struct tmk_edge {
    struct tmk_basic_block *from,
        *to;                     /* `from` is null if there is no edge; `to` for a tail call */
    struct tmk_edge *next_entry; /* into the same block */
    double frequency, cost;
    bool counts; /* whether passing it adds `increment` */
    int64_t increment[TMK_QUANTITIES];
    struct tmk_tally_slot *tally; /* if not null, where the passes are added up for a while */
};

enum { TMK_FALL, TMK_TAKEN, TMK_EXITS };

struct tmk_basic_block {
    struct tmk_statement *start; /* code on the way in from above goes before this */
    struct tmk_statement *label; /* the one that jumps reach it by, or null */
    struct tmk_instruction *instructions, *end;
    struct tmk_edge body, exits[TMK_EXITS], *entries;
    bool open;   /* control may arrive from anywhere */
    bool closed; /* control leaves for anywhere: a call, a return, or a computed jump */
    bool ends_fragment;
    int64_t work[TMK_QUANTITIES];
    tmk_registers live, writes;

    struct tmk_loop *loop; /* the innermost */
    struct tmk_nest *nest;
    const struct tmk_instruction *site; /* code for `body` goes before this */
};

struct tmk_graph {
    struct tmk_function *function;
    struct tmk_basic_block *blocks, *end; /* in the order of the text */
    /* The first instruction after `push %rbp; mov %rsp,%rbp`, which debuggers look for at the
     * start. If the function starts otherwise, its first one. */
    struct tmk_instruction *after_prologue;
    bool has_escaping_labels; /* so a computed jump may stay within the function */
    bool red_zone_is_free;    /* the function keeps nothing below the stack pointer */
};

/* Null, with the function's refusal set, if its code is not understood. */
struct tmk_graph *tmk_graph_build(struct tmk_listing *listing, struct tmk_function *function);

/* Sets `live` of each block and instruction. */
void tmk_find_liveness(struct tmk_graph *graph);

/* Inline assembly may hand registers to a tracer or to Valgrind without naming them. */
static inline tmk_registers tmk_reads(const struct tmk_instruction *instruction)
{
    return instruction->effects->reads | (instruction->first->by_hand ? TMK_GENERAL : 0);
}

/* What must be kept on an edge between blocks. */
static inline tmk_registers tmk_live_on(const struct tmk_edge *edge)
{
    return edge->to ? edge->to->live : TMK_GENERAL;
}

static inline enum tmk_flow tmk_final_flow(const struct tmk_basic_block *block)
{
    return block->instructions == block->end ? TMK_FLOW_NEXT : block->end[-1].effects->flow;
}

#endif
