/* oracle PLAIN.so INSTRUMENTED.so: runs `subject` of each, one instruction at a time.
 *
 * The plain one is counted here, by opcode and with none of the product's code. The instrumented
 * one must give the same result, and the same counts at every call of `checkpoint`. At each of its
 * instructions a signal overwrites the stack below the red zone, and the stack must unwind. */
#include "component/instrumented/modules.h"
#include "tests/check.h"

#include <Zydis/Zydis.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <setjmp.h>
#include <signal.h>
#include <ucontext.h>
#include <unwind.h>

enum {
    TRAP_FLAG = 0x100,
    MOST_CHECKPOINTS = 1 << 16,
    LONGEST_ADDITION = 16,
    COMPARED = TMK_UNCOUNTED
};
enum { DWARF_RBX = 3, DWARF_R12 = 12, DWARF_R15 = 15 };

typedef uint64_t subject_fn(void (*checkpoint)(void));

static struct run {
    uint64_t result, checkpoints[MOST_CHECKPOINTS][COMPARED];
    size_t count;
    size_t lost, last_lost; /* instructions that the stack does not unwind from */
} plain, instrumented, *current;

static uint64_t stepped[COMPARED];
static const uint64_t *counts;
static uintptr_t text_start, text_end, previous, copy, move, fill;
static size_t steps;

/* Calls `subject` with the trap flag set, and known values in the registers that it must keep. */
uint64_t call_stepping(void (*checkpoint)(void), subject_fn *subject);
extern const char after_subject[];
__asm__(".text\ncall_stepping:\n.cfi_startproc\n.cfi_undefined rip\n"
        "push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "mov $3,%ebx; mov $12,%r12d; mov $13,%r13d; mov $14,%r14d; mov $15,%r15d\n"
        "pushfq; orq $0x100,(%rsp); popfq\n"
        "call *%rsi\n"
        "after_subject: pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; ret\n.cfi_endproc");

static int operations_per_lane(const ZydisDecodedInstruction *instruction)
{
    if (instruction->meta.category == ZYDIS_CATEGORY_VFMA)
        return 2;
    const char *opcodes = "";
    if (instruction->opcode_map == ZYDIS_OPCODE_MAP_0F)
        opcodes = "\x51\x52\x53\x58\x59\x5c\x5d\x5e\x5f\x7c\x7d\xd0";
    else if (instruction->opcode_map == ZYDIS_OPCODE_MAP_0F38)
        opcodes = "\x4c\x4d\x4e\x4f";
    else if (instruction->opcode_map == ZYDIS_OPCODE_MAP_0F3A)
        return instruction->opcode == 0x40 || instruction->opcode == 0x41 ? 2 : 0;
    return instruction->opcode && strchr(opcodes, instruction->opcode);
}

static void count_flops(const ZydisDecodedInstruction *instruction,
                        const ZydisDecodedOperand *result)
{
    const char *name = ZydisMnemonicGetString(instruction->mnemonic);
    bool is_scalar = name[strlen(name) - 2] == 's';
    int flops = operations_per_lane(instruction) * (is_scalar ? 1 : result->element_count);
    if (flops && result->element_type == ZYDIS_ELEMENT_TYPE_FLOAT64)
        stepped[is_scalar ? TMK_SCALAR_DP : TMK_VECTOR_DP] += flops;
    else if (flops && result->element_type == ZYDIS_ELEMENT_TYPE_FLOAT32)
        stepped[is_scalar ? TMK_SCALAR_SP : TMK_VECTOR_SP] += flops;
}

/* The wider of the data and the indices fills the vector. */
static uint64_t gathered_bytes(const ZydisDecodedInstruction *instruction)
{
    const char *name = ZydisMnemonicGetString(instruction->mnemonic);
    const char *types = strstr(name, "er") + 2;
    int index = types[0] == 'q' ? 8 : 4;
    int element = !strcmp(types + 1, "pd") || types[1] == 'q' ? 8 : 4;
    return instruction->avx.vector_length / 8 / (index > element ? index : element) * element;
}

static void count_instruction(const greg_t *registers)
{
    ZydisDisassembledInstruction decoded;
    CHECK(ZYAN_SUCCESS(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, 0,
                                             (const void *)registers[REG_RIP], 15, &decoded)));
    if (strstr(decoded.text, "nop") || !strncmp(decoded.text, "prefetch", 8) ||
        !strncmp(decoded.text, "lea ", 4))
        return;
    uint64_t times = strncmp(decoded.text, "rep ", 4) ? 1 : registers[REG_RCX];
    for (int i = 0; i < decoded.info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded.operands[i];
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
            continue;
        uint64_t bytes = operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB ? gathered_bytes(&decoded.info)
                                                                    : times * (operand->size / 8);
        stepped[TMK_BYTES_READ] += operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? bytes : 0;
        stepped[TMK_BYTES_WRITTEN] +=
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? bytes : 0;
    }
    count_flops(&decoded.info, &decoded.operands[0]);
}

static _Unwind_Reason_Code check_frame(struct _Unwind_Context *context, void *reached)
{
    if (_Unwind_GetIP(context) != (uintptr_t)after_subject)
        return _URC_NO_REASON;
    bool intact = _Unwind_GetGR(context, DWARF_RBX) == DWARF_RBX;
    for (int number = DWARF_R12; number <= DWARF_R15; number++)
        intact &= _Unwind_GetGR(context, number) == (_Unwind_Word)number;
    *(bool *)reached = intact;
    return _URC_END_OF_STACK;
}

static sigjmp_buf gone_astray;

static volatile bool is_unwinding;

static void on_fault(int signal)
{
    if (is_unwinding)
        siglongjmp(gone_astray, signal);
    abort();
}

static bool unwinds(void)
{
    static bool reached;
    reached = false;
    if (!sigsetjmp(gone_astray, false)) {
        is_unwinding = true;
        _Unwind_Backtrace(check_frame, &reached);
    }
    is_unwinding = false;
    return reached;
}

static bool in_subject(uintptr_t address) { return address >= text_start && address < text_end; }

static void on_step(int, siginfo_t *, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    uintptr_t address = registers[REG_RIP];
    if (address == (uintptr_t)after_subject)
        registers[REG_EFL] &= ~TRAP_FLAG;
    if (address == previous) /* a repeated string instruction */
        return;
    previous = address;
    if (in_subject(address) && !unwinds()) {
        current->lost++;
        current->last_lost = address - text_start;
    }
    if (current == &instrumented)
        return;
    if (in_subject(address)) {
        steps++;
        count_instruction(registers);
    } else if ((address == copy || address == move || address == fill) &&
               in_subject(*(const uintptr_t *)registers[REG_RSP])) {
        stepped[TMK_BYTES_READ] += address == fill ? 0 : registers[REG_RDX];
        stepped[TMK_BYTES_WRITTEN] += registers[REG_RDX];
    }
}

static void checkpoint(void)
{
    CHECK(current->count < MOST_CHECKPOINTS);
    for (int quantity = 0; quantity < COMPARED; quantity++)
        current->checkpoints[current->count][quantity] =
            ((const volatile uint64_t *)counts)[quantity];
    current->count++;
}

static void *find(void *library, const char *name)
{
    void *symbol = dlsym(library, name);
    if (!symbol)
        FAIL("%s", dlerror());
    return symbol;
}

static void run(struct run *into, const char *path, uint64_t *source)
{
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        FAIL("%s", dlerror());
    text_start = (uintptr_t)find(library, "text_start");
    text_end = (uintptr_t)find(library, "text_end");
    subject_fn *subject = (subject_fn *)find(library, "subject");
    current = into;
    counts = memset(source, 0, sizeof stepped);
    into->result = call_stepping(checkpoint, subject);
    checkpoint();
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    copy = (uintptr_t)find(RTLD_DEFAULT, "memcpy");
    move = (uintptr_t)find(RTLD_DEFAULT, "memmove");
    fill = (uintptr_t)find(RTLD_DEFAULT, "memset");
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO},
              nullptr);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_NODEFER},
              nullptr);
    run(&plain, argv[1], stepped);
    run(&instrumented, argv[2], tmk_start_counting()->counts);

    CHECK(steps > 0 && plain.count == instrumented.count);
    if (plain.result != instrumented.result)
        FAIL("the result is %" PRIx64 ", not %" PRIx64, instrumented.result, plain.result);
    /* gcc's own rules are wrong at the end of some functions that align their stack. */
    if (instrumented.lost > LONGEST_ADDITION * plain.lost)
        FAIL("no unwinding from .text+%#zx", instrumented.last_lost);
    for (size_t i = 0; i < plain.count; i++)
        for (int quantity = 0; quantity < COMPARED; quantity++)
            if (plain.checkpoints[i][quantity] != instrumented.checkpoints[i][quantity])
                FAIL("at checkpoint %zu, quantity %d is %" PRId64 ", not %" PRIu64, i, quantity,
                     instrumented.checkpoints[i][quantity], plain.checkpoints[i][quantity]);
    printf("%zu instructions, %zu checkpoints:", steps, plain.count);
    for (int quantity = 0; quantity < COMPARED; quantity++)
        printf(" %" PRIu64, stepped[quantity]);
    return puts("") < 0;
}
