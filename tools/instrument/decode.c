#include "tools/instrument/decode.h"

#include "tools/instrument/words.h"

#include <Zydis/Zydis.h>
#include <string.h>

struct decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    const char *name;
};

static bool is_named(const struct decoded *decoded, const char *names)
{
    return tmk_is_among(decoded->name, strlen(decoded->name), names);
}

static tmk_registers set_of(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15
               ? 1U << (whole - ZYDIS_REGISTER_RAX)
               : 0;
}

static bool is_repeated(const struct decoded *decoded)
{
    return decoded->instruction.attributes &
           (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
}

/* The operations are those that Intel documents for FP_ARITH_INST_RETIRED. */
static void count_flops(const struct decoded *decoded, struct tmk_effects *effects)
{
    if (is_named(decoded, "fadd* fsub* fmul* fdiv* fiadd fisub* fimul fidiv* fsqrt fsin* fcos fpt* "
                          "fpatan fprem* f2xm1 fyl2x* tdpbf16ps vdpbf16ps v4f* ")) {
        effects->work[TMK_UNCOUNTED] = 1;
        return;
    }
    const char *stem = decoded->name + (decoded->name[0] == 'v');
    size_t length = strlen(stem);
    if (length < 4 || !tmk_is_among(stem + length - 2, 2, "sd pd ss ps sh ph "))
        return;
    length -= 2;
    int per_lane = tmk_is_among(stem, length, "fm* fnm* fcm* dp ")
                       ? 2
                       : tmk_is_among(stem, length,
                                      "add sub mul div sqrt min max addsub hadd hsub rcp* rsqrt* "
                                      "range ");
    const ZydisDecodedOperand *result = &decoded->operands[0];
    bool is_packed = stem[length] == 'p';
    if (stem[length + 1] == 'h')
        effects->work[TMK_UNCOUNTED] = per_lane != 0;
    else if (stem[length + 1] == 'd')
        effects->work[is_packed ? TMK_VECTOR_DP : TMK_SCALAR_DP] =
            per_lane * (is_packed ? result->size / 64 : 1);
    else
        effects->work[is_packed ? TMK_VECTOR_SP : TMK_SCALAR_SP] =
            per_lane * (is_packed ? result->size / 32 : 1);
}

/* A gather or scatter has as many lanes as both its data and its indices have. */
static int scattered_bytes(const struct decoded *decoded, const ZydisDecodedOperand *memory)
{
    int index_bits = decoded->instruction.opcode & 1 ? 64 : 32;
    int lanes = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, memory->mem.index) / index_bits;
    int bits = lanes * memory->size;
    for (int i = 0; i < decoded->instruction.operand_count; i++) {
        const ZydisDecodedOperand *data = &decoded->operands[i];
        if (data->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            ZydisRegisterGetClass(data->reg.value) != ZYDIS_REGCLASS_MASK)
            return (data->size < bits ? data->size : bits) / 8;
    }
    return 0;
}

static void count_bytes(const struct decoded *decoded, const ZydisDecodedOperand *memory,
                        struct tmk_effects *effects)
{
    if (memory->mem.type == ZYDIS_MEMOP_TYPE_AGEN || memory->mem.type == ZYDIS_MEMOP_TYPE_MIB ||
        is_named(decoded, "nop prefetch* clflush* clwb cldemote ud0 ud1 "))
        return;
    int bytes = memory->mem.type == ZYDIS_MEMOP_TYPE_VSIB ? scattered_bytes(decoded, memory)
                                                          : memory->size / 8;
    int read = memory->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? bytes : 0;
    int written = memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? bytes : 0;
    if (!is_repeated(decoded)) {
        effects->work[TMK_BYTES_READ] += read;
        effects->work[TMK_BYTES_WRITTEN] += written;
    } else if (is_named(decoded, "movs* stos* lods* ") &&
               decoded->instruction.address_width == 64) {
        effects->repeated_read += read;
        effects->repeated_write += written;
    } else {
        effects->work[TMK_UNCOUNTED] = 1; /* it may stop early */
    }
}

static void note_stack_use(const struct decoded *decoded, const ZydisDecodedOperand *operand,
                           struct tmk_effects *effects)
{
    bool is_visible = operand->visibility != ZYDIS_OPERAND_VISIBILITY_HIDDEN;
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        effects->stack_value = true;
        bool is_frame_step = operand->id == 0 && is_named(decoded, "add sub ");
        effects->may_reach_red_zone |= is_visible && !is_frame_step;
    } else if (is_visible) {
        effects->stack_operand = true;
        effects->reaches_red_zone |= operand->mem.disp.value < 0;
        effects->may_reach_red_zone |=
            operand->mem.type != ZYDIS_MEMOP_TYPE_MEM || operand->mem.index != ZYDIS_REGISTER_NONE;
    }
}

static void note_operand(const struct decoded *decoded, const ZydisDecodedOperand *operand,
                         struct tmk_effects *effects)
{
    tmk_registers used = 0;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        used = set_of(operand->mem.base) | set_of(operand->mem.index);
        effects->reads |= used;
        if (decoded->instruction.meta.category == ZYDIS_CATEGORY_STRINGOP)
            effects->writes |= used;
        count_bytes(decoded, operand, effects);
    } else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        used = set_of(operand->reg.value);
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
            effects->reads |= used;
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            effects->writes |= used;
        if ((operand->actions & ZYDIS_OPERAND_ACTION_WRITE) && operand->size >= 32)
            effects->kills |= used;
    }
    if (used & 1U << TMK_RSP)
        note_stack_use(decoded, operand, effects);
}

/* The decoder's tables give what an instruction may write; these do not always write it. */
static void correct_kills(const struct decoded *decoded, struct tmk_effects *effects)
{
    const ZydisDecodedOperand *operands = decoded->operands;
    ZydisInstructionCategory category = decoded->instruction.meta.category;
    if (is_named(decoded, "bsf bsr tzcnt lzcnt rdssp* lar lsl "))
        effects->kills &= TMK_FLAGS;
    if (category == ZYDIS_CATEGORY_SHIFT || category == ZYDIS_CATEGORY_ROTATE) {
        const ZydisDecodedOperand *count = &operands[is_named(decoded, "shld shrd ") ? 2 : 1];
        if (count->type != ZYDIS_OPERAND_TYPE_IMMEDIATE || !(count->imm.value.u & 31))
            effects->kills &= TMK_GENERAL;
    }
    if (is_repeated(decoded) || effects->system)
        effects->kills = 0;
    if (is_named(decoded, "xor sub ") && operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
        operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
        operands[0].reg.value == operands[1].reg.value && operands[0].size >= 32) {
        effects->reads = 0;
        effects->zeroes = true;
    }
}

static bool is_whole_register(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
           ZydisRegisterGetClass(operand->reg.value) == ZYDIS_REGCLASS_GPR64;
}

static void note_sum(const struct decoded *decoded, struct tmk_effects *effects)
{
    const ZydisDecodedOperand *to = &decoded->operands[0], *source = &decoded->operands[1];
    if (!decoded->instruction.operand_count || !is_whole_register(to))
        return;
    ZydisRegister from = to->reg.value;
    int64_t addend = 0;
    bool is_copy = is_named(decoded, "mov ") && is_whole_register(source);
    if (is_copy) {
        from = source->reg.value;
    } else if (is_named(decoded, "inc dec ")) {
        addend = decoded->name[0] == 'i' ? 1 : -1;
    } else if (is_named(decoded, "add sub ") && source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        addend = decoded->name[0] == 'a' ? source->imm.value.s : -source->imm.value.s;
    } else if (is_named(decoded, "lea ") && source->mem.index == ZYDIS_REGISTER_NONE &&
               ZydisRegisterGetClass(source->mem.base) == ZYDIS_REGCLASS_GPR64) {
        from = source->mem.base;
        addend = source->mem.disp.value;
    }
    /* A constant that the linker fills in reads as 0 here. */
    effects->is_sum = is_copy || (addend != 0 && addend <= INT32_MAX);
    effects->to = to->reg.value - ZYDIS_REGISTER_RAX;
    effects->from = from - ZYDIS_REGISTER_RAX;
    effects->addend = (int32_t)addend;
}

static enum tmk_flow flow_of(const struct decoded *decoded)
{
    if (decoded->instruction.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
        is_named(decoded, "jrcxz jecxz loop* xbegin iret* sysret sysexit uiret "))
        return TMK_FLOW_STRANGE;
    if (decoded->name[0] == 'j')
        return is_named(decoded, "jmp ") ? TMK_FLOW_JUMP : TMK_FLOW_BRANCH;
    if (is_named(decoded, "call ret "))
        return decoded->name[0] == 'c' ? TMK_FLOW_CALL : TMK_FLOW_RETURN;
    return is_named(decoded, "ud0 ud1 ud2 hlt ") ? TMK_FLOW_STOP : TMK_FLOW_NEXT;
}

static bool is_system(const struct decoded *decoded)
{
    switch (decoded->instruction.meta.category) {
    case ZYDIS_CATEGORY_SYSCALL:
    case ZYDIS_CATEGORY_INTERRUPT:
    case ZYDIS_CATEGORY_SYSTEM:
    case ZYDIS_CATEGORY_VTX:
    case ZYDIS_CATEGORY_SGX:
    case ZYDIS_CATEGORY_IO:
    case ZYDIS_CATEGORY_IOSTRINGOP:
    case ZYDIS_CATEGORY_PADLOCK:
    case ZYDIS_CATEGORY_RDWRFSGS:
        return true;
    default:
        return is_named(decoded, "cpuid xend xabort ");
    }
}

bool tmk_decode(const uint8_t *bytes, size_t size, struct tmk_effects *effects)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    struct decoded decoded;
    const ZydisDecodedInstruction *instruction = &decoded.instruction;
    if (!ZYAN_SUCCESS(
            ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded.instruction, decoded.operands)))
        return false;
    decoded.name = ZydisMnemonicGetString(instruction->mnemonic);

    *effects = (struct tmk_effects){.length = instruction->length,
                                    .flow = flow_of(&decoded),
                                    .indirect = !instruction->raw.imm[0].is_relative,
                                    .landing_mark = instruction->mnemonic == ZYDIS_MNEMONIC_ENDBR64,
                                    .pops = is_named(&decoded, "pop leave "),
                                    .system = is_system(&decoded)};
    for (int i = 0; i < instruction->operand_count; i++)
        note_operand(&decoded, &decoded.operands[i], effects);
    const ZydisAccessedFlags *flags = instruction->cpu_flags;
    if (flags) {
        uint32_t written = flags->modified | flags->set_0 | flags->set_1 | flags->undefined;
        effects->reads |= flags->tested << TMK_REGISTER_COUNT & TMK_FLAGS;
        effects->kills |= written << TMK_REGISTER_COUNT & TMK_FLAGS;
    }
    correct_kills(&decoded, effects);
    if (effects->system)
        effects->reads = TMK_GENERAL | TMK_FLAGS;
    if (effects->flow == TMK_FLOW_CALL || effects->flow == TMK_FLOW_RETURN) {
        /* With gcc's -fipa-ra, and under other calling conventions, any register may matter. */
        effects->reads = TMK_GENERAL;
        effects->kills = TMK_FLAGS;
    }
    count_flops(&decoded, effects);
    note_sum(&decoded, effects);
    return true;
}
