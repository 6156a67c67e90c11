/* Which registers and flags hold something that the program may still read. Every register does
 * when control leaves the function, so nothing depends on the calling convention. */
#include "tools/instrument/graph.h"

static tmk_registers live_after(const struct tmk_basic_block *block,
                                tmk_registers flags_at_open_blocks)
{
    if (block->closed)
        return TMK_GENERAL | (tmk_final_flow(block) == TMK_FLOW_JUMP ? flags_at_open_blocks : 0);
    tmk_registers live = 0;
    for (int exit = 0; exit < TMK_EXITS; exit++)
        if (block->exits[exit].from)
            live |= tmk_live_on(&block->exits[exit]);
    return live;
}

void tmk_find_liveness(struct tmk_graph *graph)
{
    tmk_registers flags_at_open_blocks = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (struct tmk_basic_block *block = graph->end; block > graph->blocks;) {
            tmk_registers live = live_after(--block, flags_at_open_blocks);
            for (struct tmk_instruction *each = block->end; each > block->instructions;) {
                each--;
                each->live = live = (live & ~each->effects->kills) | tmk_reads(each);
            }
            changed |= live != block->live;
            block->live = live;
            if (block->open && block != graph->blocks)
                flags_at_open_blocks |= live & TMK_FLAGS;
        }
    }
}
