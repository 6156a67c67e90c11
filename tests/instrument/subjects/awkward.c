/* C that leaves added code little room: other calling conventions, flags that outlive their block,
 * inline assembly, and jumps that no graph shows. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#define APART __attribute__((noinline))

static volatile int five = 5;
static double values[40];
static uint64_t total;

APART __attribute__((ms_abi)) static double windows(int n, double step)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += values[i] * step;
    return sum;
}

APART __attribute__((no_caller_saved_registers, target("general-regs-only"))) static void
keeps_everything(void)
{
    for (int i = 0; i < five; i++)
        total = total * 3 + i;
}

APART static uint64_t uses_every_register(uint64_t a)
{
    uint64_t b = a * five, c = b * five, d = c * five, e = d * five, f = e * five, g = f * five;
    uint64_t h = g * five, i = h * five, j = i * five, k = j * five, l = k * five;
    keeps_everything();
    return a ^ (b + c) ^ (d + e) ^ (f + g) ^ (h + i) ^ (j + k) ^ l;
}

APART static double variadic(int count, ...)
{
    va_list list;
    va_start(list, count);
    double sum = 0;
    while (count--)
        sum += va_arg(list, double);
    va_end(list);
    return sum;
}

APART static double variable_array(int n)
{
    double array[n];
    for (int i = 0; i < n; i++)
        array[i] = values[i] * i;
    return array[five] + array[n - 1];
}

APART static uint64_t computed_jumps(void)
{
    static const void *const steps[] = {&&add, &&scale, &&stop};
    uint64_t x = 1;
    int left = 2 * five;
add:
    x += (uint64_t)values[left];
    goto *steps[left-- ? x & 1 : 2];
scale:
    values[left + 1] *= 1.5;
    goto *steps[0 * five + (left < 0 ? 2 : 0)];
stop:
    return x;
}

APART static uint64_t assembly(uint64_t x)
{
    unsigned char bytes[64];
    void *to = bytes;
    uint64_t count = five + 3, left = five;
    __asm__ volatile("rep; stosq" : "+D"(to), "+c"(count) : "a"(x) : "memory");
    /* The carry lives through the whole loop. */
    __asm__("stc\n1: adcq %2, %0 /* ; */\n jo 2f # ; nop\n adcq %2, %0\n2: decq %1; jnz 1b"
            : "+&r"(x), "+&r"(left)
            : "m"(total)
            : "cc");
    __asm__(".macro twice to\n addsd \\to, \\to\n.endm\n"
            ".rept 3\n twice %0\n.endr\n.purgem twice\n"
            ".byte 0x48, 0x8b, 0x04, 0x24\n" /* mov (%rsp), %rax */
            ".pushsection .rodata\n.asciz \"a;b#c\"\n.popsection"
            : "+x"(values[0])
            :
            : "rax");
    __asm__ goto("testb $1, %b0; jnz %l1" : : "r"(x) : "cc" : odd);
    return x + bytes[five];
odd:
    return x * 3;
}

APART static double tail_call(double x)
{
    for (int i = 0; i < five; i++)
        x = log(x + values[i]);
    return exp(x);
}

static jmp_buf landing;

APART static void jump_out(void)
{
    values[1] *= 3;
    longjmp(landing, 1);
}

uint64_t subject(void (*checkpoint)(void))
{
    for (int i = 0; i < 40; i++)
        values[i] = i * 1.25;
    total += (uint64_t)windows(five, 2);
    total += uses_every_register(total);
    checkpoint();
    total += (uint64_t)(variadic(3, 1.5, 2.5, values[five]) + variable_array(4 * five));
    total += computed_jumps() + (uint64_t)(tail_call(9) + tail_call(7));
    checkpoint();
    total += assembly(total) + assembly(five);
    if (!setjmp(landing))
        jump_out();
    return total + (uint64_t)(values[0] + values[1]);
}
