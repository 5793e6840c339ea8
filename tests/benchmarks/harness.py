"""Timing beside peers, peak memory, and the lines that report them."""

import gc
import time
import tracemalloc

# Repeat a quick call for this long, and keep its best time.
PATIENCE_SECONDS = 2.0


def seconds(work, runs=5):
    """The best of up to `runs` warm calls. A call of over ten seconds is made once."""
    times = []
    while len(times) <= runs and sum(times) < (PATIENCE_SECONDS if times[1:] else 10):
        gc.collect()
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def peak_bytes(work):
    """The most memory that Python and numpy hold for the call. Kernels allocate none."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def race(title, ours, peers, target=""):
    """Time `ours` and each of the named `peers`, and print how many times faster ours is."""
    mine = seconds(ours)
    theirs = {name: seconds(work) for name, work in peers.items()}
    ratios = [f"{name} {taken:.3g} s ({taken / mine:.2f}x)" for name, taken in theirs.items()]
    report(title, "; ".join([f"{mine:.3g} s", *ratios]), target)
    return mine


def report(title, figure, target=""):
    print(f"{title}: {figure}" + (f"  [target: {target}]" if target else ""), flush=True)
