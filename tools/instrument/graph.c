#include "tools/instrument/graph.h"

#include "tools/instrument/probe.h"
#include "tools/instrument/words.h"

#include <string.h>

static const char unknown_instruction[] = "it has an instruction that the decoder does not know";
static const char strange_transfer[] = "it has a jump or call that cannot be followed";

struct builder {
    struct tmk_pool *pool;
    struct tmk_graph *graph;
    struct tmk_basic_block *block; /* the latest */
    const struct tmk_symbol *section;
    struct tmk_statement *padding; /* the first alignment since the latest code or label */
    bool in_tls_sequence;

    /* The start of an instruction that continues in the next statement. */
    uint8_t prefix[2 * TMK_LONGEST_INSTRUCTION];
    size_t prefix_size;
    struct tmk_statement *prefix_statement;
};

static bool refuse(struct builder *builder, const char *why)
{
    builder->graph->function->refusal = why;
    return false;
}

static bool is_empty(const struct tmk_basic_block *block)
{
    return block->instructions == block->end;
}

static bool falls_through(const struct tmk_basic_block *block)
{
    enum tmk_flow flow = tmk_final_flow(block);
    return !block->ends_fragment &&
           (flow == TMK_FLOW_NEXT || flow == TMK_FLOW_BRANCH || flow == TMK_FLOW_CALL);
}

static void begin_block(struct builder *builder, struct tmk_statement *statement)
{
    struct tmk_basic_block *before = builder->block++;
    before->ends_fragment = statement->section != builder->section;
    builder->section = statement->section;
    builder->block->start = builder->padding ? builder->padding : statement;
    builder->block->instructions = builder->block->end = before->end;
    builder->padding = nullptr;
}

static bool is_leader(const struct tmk_statement *statement, const struct tmk_function *function)
{
    const struct tmk_symbol *label = statement->symbol;
    return statement->kind == TMK_LABEL && statement->section && label != function->symbol &&
           !label->alias_of && (label->jumped_to || label->mentioned || label->global);
}

static bool add_label(struct builder *builder, struct tmk_statement *statement)
{
    struct tmk_symbol *label = statement->symbol;
    if (builder->prefix_size)
        return refuse(builder, "a label divides an instruction");
    bool escapes = label->mentioned || label->global;
    builder->graph->has_escaping_labels |= escapes;
    if (label->jumped_to || !builder->block->open || !is_empty(builder->block) ||
        statement->section != builder->section) {
        begin_block(builder, statement);
        builder->block->label = statement;
        builder->block->open = escapes;
    }
    label->block = builder->block;
    return true;
}

static bool is_call_to(const struct tmk_statement *statement, const char *names)
{
    return statement->symbol &&
           tmk_is_among(statement->symbol->name, strlen(statement->symbol->name), names);
}

/* The linker rewrites accesses to thread-local variables by their exact bytes, and profiling hooks
 * keep every register. Such calls pass as single instructions. */
static bool is_part_of_sequence(const struct builder *builder, const struct tmk_statement *call)
{
    return builder->in_tls_sequence || strcasestr(call->text, "@tlscall") ||
           strstr(call->text, "__tls_get_addr") || is_call_to(call, "mcount _mcount __fentry__ ");
}

static const char *objection_to_transfer(const struct tmk_instruction *instruction)
{
    const struct tmk_effects *effects = instruction->effects;
    const struct tmk_statement *statement = instruction->last;
    bool is_local_jump = effects->flow != TMK_FLOW_CALL && !effects->indirect &&
                         statement->symbol && statement->symbol->function &&
                         statement->symbol != statement->symbol->function->symbol;
    if (statement->by_hand && !is_local_jump && effects->flow != TMK_FLOW_STRANGE)
        return "its inline assembly calls, returns or jumps away";
    if (effects->flow == TMK_FLOW_STOP || effects->flow == TMK_FLOW_RETURN)
        return nullptr;
    if (effects->flow == TMK_FLOW_STRANGE || !instruction->whole ||
        (!effects->indirect && !statement->symbol) || is_call_to(statement, "__morestack* "))
        return strange_transfer;
    return nullptr;
}

/* After a pop, the unwinding rules may still point to the old slot. And gcc may save registers
 * through a new frame pointer before it lowers the stack pointer. */
static bool guards_red_zone_after(const struct tmk_instruction *instruction)
{
    const struct tmk_effects *effects = instruction->effects;
    if (effects->pops || (effects->is_sum && effects->from == TMK_RSP && effects->to == TMK_RBP))
        return true;
    bool makes_frame = effects->is_sum && effects->to == TMK_RSP && effects->addend < 0;
    return instruction->guards_red_zone && !makes_frame;
}

static bool add_instruction(struct builder *builder, struct tmk_instruction instruction)
{
    struct tmk_statement *statement = instruction.first;
    const struct tmk_effects *effects = instruction.effects;
    if (effects->landing_mark && !instruction.glued && !statement->by_hand) {
        /* It must stay first, so added code follows it. */
        if (tmk_final_flow(builder->block) == TMK_FLOW_CALL) {
            begin_block(builder, statement);
            builder->block->open = true;
        }
        builder->padding = nullptr;
        return true;
    }
    if (statement->section != builder->section && statement->by_hand)
        return refuse(builder, "its inline assembly puts code in another section");
    if (instruction.glued &&
        (is_empty(builder->block) || tmk_final_flow(builder->block) != TMK_FLOW_NEXT))
        return refuse(builder, strange_transfer);
    if (tmk_final_flow(builder->block) != TMK_FLOW_NEXT || statement->section != builder->section)
        begin_block(builder, statement);
    builder->padding = nullptr;

    struct tmk_basic_block *block = builder->block;
    if (is_empty(block) && statement->kind == TMK_DATA && block != builder->graph->blocks &&
        (block->open || (!block->label && !falls_through(block - 1))))
        return refuse(builder, "it has data among its code");
    if (instruction.glued && (effects->repeated_read || effects->repeated_write))
        return refuse(builder, "it has a string instruction within a macro");
    if (!is_empty(block))
        instruction.glued |=
            builder->in_tls_sequence || (statement->by_hand && block->end[-1].last->by_hand);

    if ((effects->flow == TMK_FLOW_CALL && is_part_of_sequence(builder, instruction.last)) ||
        (effects->flow == TMK_FLOW_STOP && statement->by_hand)) {
        struct tmk_effects *plain = TMK_NEW(builder->pool, struct tmk_effects, 1);
        *plain = *effects;
        plain->flow = TMK_FLOW_NEXT;
        plain->system = true;
        instruction.effects = plain;
        builder->in_tls_sequence = false;
    } else if (effects->flow != TMK_FLOW_NEXT) {
        const char *objection = objection_to_transfer(&instruction);
        if (objection)
            return refuse(builder, objection);
    } else {
        const char *suffix = strchr(instruction.last->text, '@');
        builder->in_tls_sequence |=
            suffix && (!strncasecmp(suffix, "@tlsgd", 6) || !strncasecmp(suffix, "@tlsld", 6));
    }
    if (!is_empty(block))
        instruction.guards_red_zone = guards_red_zone_after(&block->end[-1]);
    *block->end++ = instruction;
    return true;
}

static bool add_code(struct builder *builder, struct tmk_statement *statement)
{
    struct tmk_encoding *encoding = statement->encoding;
    for (size_t done = 0; done < encoding->size;) {
        size_t carried = builder->prefix_size, size = encoding->size - done;
        const struct tmk_effects *effects = carried || done ? nullptr : encoding->effects;
        if (!effects) {
            size = size < TMK_LONGEST_INSTRUCTION ? size : TMK_LONGEST_INSTRUCTION;
            memcpy(builder->prefix + carried, encoding->bytes + done, size);
            struct tmk_effects *fresh = TMK_NEW(builder->pool, struct tmk_effects, 1);
            if (!tmk_decode(builder->prefix, carried + size, fresh)) {
                if (done || carried + size >= TMK_LONGEST_INSTRUCTION)
                    return refuse(builder, unknown_instruction);
                builder->prefix_size += size;
                if (!carried)
                    builder->prefix_statement = statement;
                return true;
            }
            effects = fresh;
        }
        bool whole = !carried && effects->length == encoding->size;
        struct tmk_instruction instruction = {.effects = effects,
                                              .first =
                                                  carried ? builder->prefix_statement : statement,
                                              .last = statement,
                                              .glued = done > 0,
                                              .whole = whole && statement->kind == TMK_CODE};
        if (!add_instruction(builder, instruction))
            return false;
        done += effects->length - carried;
        builder->prefix_size = 0;
    }
    return true;
}

static bool add_statement(struct builder *builder, struct tmk_statement *statement)
{
    if (statement->kind == TMK_CFI)
        builder->padding = nullptr;
    if (!statement->section)
        return true;
    if (statement->kind == TMK_ALIGN && !builder->padding)
        builder->padding = statement;
    if (is_leader(statement, builder->graph->function))
        return add_label(builder, statement);
    return !statement->encoding || add_code(builder, statement);
}

static void connect(struct tmk_basic_block *from, int exit, struct tmk_basic_block *to)
{
    struct tmk_edge *edge = &from->exits[exit];
    *edge = (struct tmk_edge){.from = from, .to = to};
    if (to) {
        edge->next_entry = to->entries;
        to->entries = edge;
    }
}

static bool connect_block(struct builder *builder, struct tmk_basic_block *block)
{
    block->body = (struct tmk_edge){.from = block, .to = block};
    if (falls_through(block))
        connect(block, TMK_FALL, block + 1);
    enum tmk_flow flow = tmk_final_flow(block);
    block->closed = flow != TMK_FLOW_BRANCH && (flow != TMK_FLOW_NEXT || block->ends_fragment);
    if (flow != TMK_FLOW_BRANCH && flow != TMK_FLOW_JUMP && flow != TMK_FLOW_CALL)
        return true;

    struct tmk_statement *statement = block->end[-1].last;
    if (block->end[-1].effects->indirect) {
        if (!strstr(statement->text, "@GOTPCREL"))
            statement->symbol = nullptr; /* a register, in Intel's syntax */
        if (!statement->symbol)
            return true;
    }
    const struct tmk_symbol *target = tmk_symbol_resolve(statement->symbol);
    bool is_function = target->function ? target == target->function->symbol
                                        : !tmk_starts_with(target->name, ".L");
    if (is_function) {
        if (flow == TMK_FLOW_BRANCH)
            connect(block, TMK_TAKEN, nullptr);
    } else if (flow != TMK_FLOW_CALL && !block->end[-1].effects->indirect && target->block &&
               target->function == builder->graph->function) {
        connect(block, TMK_TAKEN, target->block);
        block->closed = false;
    } else {
        return refuse(builder, strange_transfer);
    }
    return true;
}

static void add_up_work(struct tmk_graph *graph)
{
    for (struct tmk_basic_block *block = graph->blocks; block < graph->end; block++) {
        for (const struct tmk_instruction *each = block->instructions; each < block->end; each++) {
            for (int quantity = 0; quantity < TMK_QUANTITIES; quantity++)
                block->work[quantity] += each->effects->work[quantity];
            block->writes |= each->effects->writes;
        }
        block->open |= !block->entries || (block->closed && is_empty(block));
    }
}

/* Compilers use the red zone only in functions that call nothing. */
static bool red_zone_is_free(const struct tmk_graph *graph)
{
    bool calls = false, may_reach = false;
    for (const struct tmk_instruction *each = graph->blocks->instructions;
         each < graph->end[-1].end; each++) {
        const struct tmk_effects *effects = each->effects;
        if (effects->reaches_red_zone || (each->first->by_hand && effects->stack_value))
            return false;
        calls |= effects->flow == TMK_FLOW_CALL;
        may_reach |= effects->may_reach_red_zone;
    }
    return calls || !may_reach;
}

static bool is_encoded_as(const struct tmk_instruction *instruction, const char *bytes)
{
    const struct tmk_encoding *encoding = instruction->first->encoding;
    return instruction->whole && !instruction->first->by_hand && encoding->size == strlen(bytes) &&
           !memcmp(encoding->bytes, bytes, encoding->size);
}

static struct tmk_instruction *skip_prologue(const struct tmk_basic_block *entry)
{
    struct tmk_instruction *first = entry->instructions;
    bool makes_frame = entry->end - first >= 2 && is_encoded_as(first, "\x55") &&
                       is_encoded_as(first + 1, "\x48\x89\xe5");
    return makes_frame ? first + 2 : first;
}

/* Upper bounds, so that blocks and instructions never move. */
static void allocate(struct builder *builder, const struct tmk_statement *first,
                     const struct tmk_statement *end)
{
    size_t instructions = 0, blocks = 1;
    const struct tmk_symbol *section = first->section;
    bool follows_whole = true;
    for (const struct tmk_statement *each = first; each < end; each++) {
        if (!each->section || (!each->encoding && !is_leader(each, builder->graph->function)))
            continue;
        blocks += !each->encoding || each->section != section;
        section = each->section;
        if (!each->encoding || !each->encoding->size)
            continue;
        const struct tmk_effects *whole = each->encoding->effects;
        bool is_one = whole && follows_whole;
        instructions += is_one ? 1 : each->encoding->size;
        blocks += !is_one || whole->flow != TMK_FLOW_NEXT;
        follows_whole = whole != nullptr;
    }
    builder->block = builder->graph->blocks =
        TMK_NEW(builder->pool, struct tmk_basic_block, blocks);
    builder->block->instructions = builder->block->end =
        TMK_NEW(builder->pool, struct tmk_instruction, instructions);
}

struct tmk_graph *tmk_graph_build(struct tmk_listing *listing, struct tmk_function *function)
{
    struct tmk_statement *first = listing->statements + function->first;
    struct tmk_statement *end = listing->statements + function->end;
    struct tmk_graph *graph = TMK_NEW(&listing->pool, struct tmk_graph, 1);
    graph->function = function;
    struct builder builder = {.pool = &listing->pool, .graph = graph, .section = first->section};
    allocate(&builder, first, end);
    builder.block->start = first;
    builder.block->open = true;

    for (struct tmk_statement *statement = first; statement < end; statement++)
        if (!add_statement(&builder, statement))
            return nullptr;
    if (builder.prefix_size) {
        function->refusal = unknown_instruction;
        return nullptr;
    }
    builder.block->ends_fragment = true;
    graph->end = builder.block + 1;

    for (struct tmk_basic_block *block = graph->blocks; block < graph->end; block++)
        if (!connect_block(&builder, block))
            return nullptr;
    add_up_work(graph);
    graph->after_prologue = skip_prologue(graph->blocks);
    graph->red_zone_is_free = red_zone_is_free(graph);
    return graph;
}
