/* What one machine instruction does: its work, and what added code must not disturb. */
#ifndef TMK_INSTRUMENT_DECODE_H
#define TMK_INSTRUMENT_DECODE_H

#include "component/instrumented/abi.h"

#include <stddef.h>

/* A set of general registers, by their numbers in machine code, and of the six status flags. */
typedef uint32_t tmk_registers;

enum {
    TMK_RCX = 1,
    TMK_RDX = 2,
    TMK_RSP = 4,
    TMK_RBP = 5,
    TMK_R10 = 10,
    TMK_R11 = 11,
    TMK_REGISTER_COUNT = 16,
    TMK_GENERAL = 0xffff,
    TMK_CALLER_SAVED = 0x0fc7, /* which no unwinder restores */
    TMK_FLAGS = 0x8d5 << TMK_REGISTER_COUNT,
    TMK_LONGEST_INSTRUCTION = 15
};

enum tmk_flow {
    TMK_FLOW_NEXT,
    TMK_FLOW_BRANCH,
    TMK_FLOW_JUMP,
    TMK_FLOW_CALL,
    TMK_FLOW_RETURN,
    TMK_FLOW_STOP,   /* ud2 and the like */
    TMK_FLOW_STRANGE /* a transfer that is not followed: far, short only, or transactional */
};

struct tmk_effects {
    tmk_registers reads, writes, kills; /* `kills` are overwritten whole, every time */
    uint16_t work[TMK_QUANTITIES];
    uint8_t repeated_read, repeated_write; /* bytes for each count in rcx */
    uint8_t length;
    enum tmk_flow flow;
    bool indirect;
    bool landing_mark; /* endbr64 */
    bool system;       /* may read any register, or hand the stack to someone else */
    bool zeroes;       /* it clears the register that it writes */
    bool pops;
    bool stack_operand; /* addresses memory through rsp */
    bool stack_value;   /* uses rsp in any other way */
    bool may_reach_red_zone, reaches_red_zone;
    /* If `is_sum`, it sets all 64 bits of register `to` to `from` + `addend`. */
    bool is_sum;
    uint8_t to, from;
    int32_t addend;
};

bool tmk_decode(const uint8_t *bytes, size_t size, struct tmk_effects *effects);

#endif
