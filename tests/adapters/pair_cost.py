"""The cost of a pair from Python, beside what Python itself takes. The argument is the floor."""

import contextlib
import statistics
import sys
import timeit

import tallymark

ROUNDS, PAIRS = 41, 5000
floor_ns = float(sys.argv[1])
reused = tallymark.region("stencil")
empty = contextlib.nullcontext()


def plain() -> None:
    pass


decorated = tallymark.region("stencil")(plain)
statements = {
    "Python, reused region": "with reused: pass",
    "Python, region made each time": "with tallymark.region('stencil'): pass",
    "Python, call of a decorated function": "decorated()",
    "for scale: contextlib.nullcontext": "with empty: pass",
    "for scale: call of the plain function": "plain()",
}
timers = {name: timeit.Timer(text, globals=globals()) for name, text in statements.items()}
rounds = [{name: timer.timeit(PAIRS) for name, timer in timers.items()} for _ in range(ROUNDS)]
for name in statements:
    ns = statistics.median(each[name] for each in rounds) * 1e9 / PAIRS
    print(f"  {name:46} {ns:9.1f} ns {ns / floor_ns:8.2f} floors")
