"""generate.py SEED: prints a random C program for the oracle, free of undefined behaviour."""
import random
import sys

rng = random.Random(int(sys.argv[1]))
SIZE = 64


class Function:
    def __init__(self, number: int) -> None:
        self.number = number
        self.calls = rng.random() < 0.5
        # Many variables leave no register free; a local array fills the red zone.
        self.integers = [f"u{i}" for i in range(rng.choice([2, 4, 14]))]
        self.reals = [f"d{i}" for i in range(rng.choice([2, 4, 18]))]
        self.arrays = ["p", "q", "A"] + ["local"] * (rng.random() < 0.4)
        self.indices: list[str] = []
        self.names = 0

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def integer(self, depth: int = 2) -> str:
        if depth == 0 or rng.random() < 0.3:
            return rng.choice(self.integers + self.indices + [f"{rng.randrange(99)}ul", f"I[{self.index()}]"])
        a, b = self.integer(depth - 1), self.integer(depth - 1)
        return rng.choice([f"((u64){a} {rng.choice('+-*^|&')} {b})", f"((u64){a} << ({b} & 7))",
                           f"((u64){a} < (u64){b} ? {a} : {b} + 1ul)", f"((u64){a} % 7)"])

    def index(self) -> str:
        if self.indices and rng.random() < 0.8:
            return rng.choice([self.indices[-1]] * 3 + self.indices + [f"I[{self.indices[-1]}]"])
        return f"{rng.choice(self.integers)} % {SIZE}"

    def element(self) -> str:
        array = rng.choice(self.arrays + ["F"])
        return f"local[({self.index()}) % 12]" if array == "local" else f"{array}[{self.index()}]"

    def real(self, depth: int = 2) -> str:
        if depth == 0 or rng.random() < 0.2:
            return rng.choice([rng.choice(self.reals), self.element(), self.element(), "0.75f"])
        a, b = self.real(depth - 1), self.real(depth - 1)
        return rng.choice([f"({a} + {b})", f"({a} * 0.25f - {b})", f"({a} / (2 + {b} * {b}))",
                           f"({a} < {b} ? {a} : {b})"])

    def condition(self) -> str:
        return rng.choice([f"{self.integer(1)} & {1 << rng.randrange(3)}",
                           f"{self.real(0)} {rng.choice(['<', '!=', '>='])} {self.real(0)}",
                           f"__builtin_expect({self.integer(1)} % 5 == 0, 0)"])

    def loop(self, depth: int) -> str:
        i, kind = self.fresh("i"), rng.choice(["int", "long", "unsigned", "unsigned char"])
        limit = rng.choice(["n", "3", f"(int)({rng.choice(self.integers)} % 5)"])
        step = rng.choice([1, 1, 1, 2, 3])
        if depth == 0:
            limit = rng.choice(["n * 9", "n * 5 + 2", "32"])
        self.indices.append(i)
        body = self.block(depth - 1) if depth else "".join(self.simple() for _ in range(rng.randint(1, 2)))
        if rng.random() < 0.25:
            body = f"if ({self.condition()}) {rng.choice(['break', 'continue', 'goto done'])};\n" + body
        self.indices.pop()
        if rng.random() < 0.2:
            return f"for (long {i} = {limit} - 1; {i} >= 0; {i} -= {step}) {{\n{body}}}\n"
        return f"for ({kind} {i} = 0, {i}_end = {limit}; {i} < {i}_end; {i} += {step}) {{\n{body}}}\n"

    def tangle(self, depth: int) -> str:
        """A loop with two entries."""
        left, top, middle = self.fresh("left"), self.fresh("top"), self.fresh("middle")
        return (f"{{ long {left} = 3; if ({self.condition()}) goto {middle};\n"
                f"{top}: {self.block(depth - 1)}{middle}: {self.simple()}"
                f"if (--{left}) goto {top}; }}\n")

    def simple(self) -> str:
        u, d = rng.choice(self.integers), rng.choice(self.reals)
        return rng.choice([f"{self.element()} = {self.real()} * 0.5f;\n"] * 4 + [
            f"{d} = {d} * 0.5 + {self.real(1)};\n", f"{d} += {self.element()} * 0.01;\n",
            f"{u} += {self.integer()};\n", f"{u} += {rng.choice([1, 8, 24])};\n",
            f"if ({self.element()} > 0.5f) {self.element()} = {self.real(1)};\n"])

    def special(self) -> str:
        u, v, d = rng.choice(self.integers), rng.choice(self.integers), rng.choice(self.reals)
        return rng.choice([
            f"{{ unsigned __int128 w = ((unsigned __int128){u} << 64 | {v}) * 3 - 99; {u} = w >> 64; }}\n",
            f'__asm__("addsd %1, %0" : "+x"({d}) : "m"(A[{self.index()}]));\n',
            f'{{ u64 left = 3; __asm__("stc; 1: adc %2, %0; dec %1; jnz 1b"'
            f' : "+&r"({u}), "+&r"(left) : "m"(K) : "cc"); }}\n',
            f"total += __builtin_add_overflow({u}, (u64){self.integer(1)}, &{v});\n",
            "memset(B, n, 200);\n", f"{u} += B[{self.index()}];\n"])

    def call(self) -> str:
        u, d = rng.choice(self.integers), rng.choice(self.reals)
        choices = ["checkpoint();\n", f"if ({self.condition()}) rarely();\n", f"{d} = sqrt(fabs({d}) + A[n] * A[n]);\n",
                   f"{d} = sin({d});\n", f"memmove(B + 1, B, {u} % 99);\n", f"{u} = twist({u});\n"]
        if self.number and len(self.indices) < 2:
            callee = rng.randrange(self.number)
            choices += [f"if (fuel-- > 0) {u} += {name}(q, p, n);\n"
                        for name in (f"f{callee}", f"table[{callee}]")]
        return rng.choice(choices)

    def statement(self, depth: int) -> str:
        draw = rng.random()
        if self.calls and draw < 0.15:
            return self.call()
        if draw < 0.25:
            return self.special()
        if depth < 0 or draw < 0.4:
            return self.simple()
        if draw < 0.55:
            return f"if ({self.condition()}) {{\n{self.block(depth - 1)}}} else {{\n{self.simple()}}}\n"
        if draw < 0.6:
            cases = "".join(f"case {i}: {self.simple()}{rng.choice(['break;', ''])}" for i in range(6))
            return f"switch ({self.integer(1)} % 7) {{\n{cases}}}\n"
        return self.tangle(depth) if draw < 0.66 else self.loop(depth)

    def block(self, depth: int) -> str:
        return "".join(self.statement(depth) for _ in range(rng.randint(1, 3)))

    def text(self) -> str:
        attribute = rng.choice(["static __attribute__((noinline))"] * 3 + ["static", ""])
        lines = [f"{attribute} u64 f{self.number}(double *restrict p, double *restrict q, int n) {{"]
        lines += [f"u64 {u} = I[{i}] + total;" for i, u in enumerate(self.integers)]
        lines += [f"double {d} = p[{i}];" for i, d in enumerate(self.reals)]
        if "local" in self.arrays:
            lines.append("double local[12]; for (int i = 0; i < 12; i++) local[i] = q[i];")
        lines += [self.loop(rng.randrange(3)), self.block(2), "done:"]
        lines += [f"p[{i}] = {d};" for i, d in enumerate(self.reals)]
        result = " + ".join(self.integers) + (" + (local[n] < 1)" if "local" in self.arrays else "")
        return "\n".join(lines + [f"return {rng.choice(['', 'twist'])}({result});\n}}"])


count = 6
print(f"""#include <math.h>
#include <string.h>
typedef unsigned long u64;
static double A[{SIZE}], P[{SIZE}], Q[{SIZE}];
static float F[{SIZE}];
static int I[{SIZE}], fuel;
static unsigned char B[256];
static u64 total, K = 77;
static u64 (*volatile table[{count}])(double *restrict, double *restrict, int);
static void (*checkpoint)(void);
static __attribute__((noinline)) u64 twist(u64 x) {{ return x * 9 + 1; }}
static __attribute__((noinline, cold)) void rarely(void) {{ checkpoint(); total++; }}""")
for number in range(count):
    print(Function(number).text())
print(f"""u64 subject(void (*given)(void)) {{
checkpoint = given;
for (int i = 0; i < {SIZE}; i++)
    I[i] = i * 37 % {SIZE}, F[i] = A[i] = i * 0.03, P[i] = 1 - i * 0.02, Q[i] = i % 3 * 0.4;""")
for number in range(count):
    print(f"table[{number}] = f{number}; fuel = 2; total += f{number}(P, Q, I[{number + 1}] % 6 + 1); checkpoint();")
print(f"""for (int i = 0; i < {SIZE}; i++) {{
    union {{ double d; u64 u; }} bits = {{A[i] + P[i] * 3 + Q[i] * 5 + F[i]}};
    total = total * 31 + bits.u;
}}
return total;
}}""")
