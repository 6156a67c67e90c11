"""The Python module, as a script uses it."""

import inspect
import math
import mmap
import pathlib
import threading
import unittest

import tallymark


@tallymark.region("recursive")
def factorial(number: int) -> int:
    """Its own docstring."""
    return number * factorial(number=number - 1) if number else 1


class Solver:
    @tallymark.region("méthode")
    def step(self) -> None:
        with tallymark.region("touch"), mmap.mmap(-1, 1000 * mmap.PAGESIZE) as pages:
            pages[:: mmap.PAGESIZE] = b"x" * 1000
            tallymark.add_work(flops=500, bytes=8000)


class Regions(unittest.TestCase):
    def test_decorator_keeps_the_function(self) -> None:
        self.assertEqual(factorial(5), 120)
        self.assertEqual(factorial.__doc__, "Its own docstring.")
        self.assertEqual(list(inspect.signature(factorial).parameters), ["number"])
        self.assertEqual(tallymark.read("recursive").calls, 6)
        self.assertTrue(math.isnan(tallymark.read("recursive").bytes))

    def test_threads(self) -> None:
        threads = [threading.Thread(target=Solver().step) for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    def test_exception_ends_the_region(self) -> None:
        with self.assertRaises(KeyError), tallymark.region("raised"):
            raise KeyError
        self.assertEqual(tallymark.read("raised").calls, 1)
        tallymark.report(pathlib.Path("early.json"))

    def test_mistakes_are_refused(self) -> None:
        self.assertRaises(ValueError, tallymark.region, "")
        self.assertRaises(ValueError, tallymark.region, "a\0b")
        self.assertRaises(TypeError, tallymark.region, factorial)
        self.assertRaises(TypeError, tallymark.region("lazy"), lambda: (yield))
        self.assertRaises(ValueError, tallymark.add_work, -1)
        self.assertRaises(LookupError, tallymark.read, "never")
        self.assertRaises(OSError, tallymark.report, "/dev/null/profile.json")


unittest.main()
