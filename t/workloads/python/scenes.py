"""usage: scenes.py SCENE SECONDS [MICROSECONDS]. Each scene has a known call tree."""

import os
import sys
import time
from typing import Callable, Iterator

import native

SECONDS = float(sys.argv[2])
UNIT = int(sys.argv[3]) if len(sys.argv) > 3 else 200


def repeat(work: Callable[[], object]) -> None:
    end = time.thread_time() + SECONDS
    while time.thread_time() < end:
        for _ in range(1 + 1000 // UNIT):
            work()


def a() -> None:
    native.spin_a(UNIT)  # in a


def b() -> None:
    native.spin_b(UNIT)


def c() -> None:
    native.spin_c(UNIT)


def shares() -> None:
    import random

    calls = [a] * 6 + [b] * 3 + [c]
    order = random.Random(1).sample(calls * 100, 1000)
    for index in range(int(SECONDS * 1e6 / UNIT)):
        order[index % 1000]()


def first_thread() -> None:
    repeat(a)


def second_thread() -> None:
    repeat(b)


def threads() -> None:
    import threading

    for target in first_thread, second_thread:
        threading.Thread(target=target).start()


def forks() -> None:
    if os.fork():
        repeat(a)
        os.wait()
    else:
        repeat(b)


def inner_generator() -> Iterator[None]:
    for _ in range(3):
        yield a()


def outer_generator() -> Iterator[None]:
    yield from inner_generator()


def generators() -> None:
    repeat(lambda: list(outer_generator()))


def coroutines() -> None:
    import asyncio

    async def step() -> None:
        await asyncio.sleep(0)
        b()

    async def task() -> None:
        for _ in range(int(SECONDS * 1e6 / UNIT)):
            await step()

    asyncio.run(task())


def called_back() -> None:
    c()


def callbacks() -> None:
    repeat(lambda: native.call_back(called_back))


def descend(depth: int) -> None:
    if depth:
        descend(depth - 1)
    else:
        repeat(a)


def deep() -> None:
    descend(899)


def churn() -> None:
    """Each function is freed, and leaves its addresses to the next."""
    import random

    for letter in random.Random(1).choices("abc", k=int(SECONDS * 1e6 / UNIT)):
        scope = {"spin": getattr(native, "spin_" + letter)}
        exec(compile(f"def {letter}(): spin({UNIT})\n{letter}()", f"made_{letter}", "exec"), scope)
        scope.clear()


def größe_日本() -> None:
    repeat(a)


def nap() -> None:
    time.sleep(0.01)


def naps() -> None:
    for _ in range(int(SECONDS * 50)):
        native.spin_a(10000)
        nap()


def long_nap() -> None:
    print(flush=True)
    time.sleep(SECONDS)


for scene in sys.argv[1].split(","):
    globals()[scene]()
