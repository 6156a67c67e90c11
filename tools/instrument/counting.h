/* The instructions that count. */
#ifndef TMK_INSTRUMENT_COUNTING_H
#define TMK_INSTRUMENT_COUNTING_H

#include "tools/instrument/loops.h"
#include "tools/instrument/writer.h"

/* How far the stack pointer is lowered within a block. */
int tmk_depth_in(const struct tmk_graph *graph, const struct tmk_basic_block *block);

/* Whether anything happens on an edge between blocks. */
bool tmk_edge_has_code(const struct tmk_edge *edge);

void tmk_write_edge(struct tmk_writer *writer, const struct tmk_graph *graph,
                    const struct tmk_edge *edge);

/* At the block's site. */
void tmk_write_body(struct tmk_writer *writer, const struct tmk_basic_block *block);

/* Before a call or return; `kind` is a TMK_VOUCH_FOR_ number. */
void tmk_write_vouch(struct tmk_writer *writer, int kind, tmk_registers live);

/* Adds `read` and `written` bytes for each count in the register `count`. */
void tmk_write_repeat(struct tmk_writer *writer, const struct tmk_basic_block *block,
                      tmk_registers live, int count, int read, int written);

#endif
