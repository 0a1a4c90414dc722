"""Timing, peak memory and the printed report, for every benchmark."""

import gc
import multiprocessing
import re
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

MIB = 2**20


class Timing(NamedTuple):
    """`peak` is the process's highest memory use in bytes, `extra` the part that the work added.

    `seconds` is the time of the best try, and `first` that of the first.
    """

    seconds: float
    result: Any
    peak: float
    extra: float
    first: float


def timed(work, repeats=2, time_limit=3.0):
    """The best of `repeats` calls of `work()`. Repeats stop once `time_limit` seconds are spent."""
    gc.collect()
    _reset_peak()
    before, times = _memory("VmRSS"), []
    while len(times) < repeats and sum(times) < time_limit:
        result = None  # The last result must not add to this call's memory.
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    peak = _memory("VmHWM")
    return Timing(min(times), result, peak, peak - before, times[0])


def in_fresh_process(function, *arguments):
    """The result of a call in a process that has fitted nothing and holds no idle threads."""
    with ProcessPoolExecutor(1, _context(function)) as process:
        return process.submit(function, *arguments).result()


def timed_until(deadline, work, repeats=2, time_limit=3.0):
    """The seconds that `timed` would give, and whether a try finished within `deadline` seconds.

    If none did, the seconds are a lower bound. `work` runs in a process that is then stopped.
    """
    context, times = _context(_send_times), []
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_send_times, args=(work, repeats, sender))
    process.start()
    sender.close()  # So that a process that fails raises EOFError here.
    try:
        receiver.recv()
        start = time.perf_counter()
        while len(times) < repeats and sum(times) < time_limit and receiver.poll(deadline):
            times.append(receiver.recv())
        return (min(times), True) if times else (time.perf_counter() - start, False)
    finally:
        process.kill()
        process.join()


def _send_times(work, repeats, sender):
    sender.send("started")
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        sender.send(time.perf_counter() - start)


def _context(function):
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([function.__module__, "sklearn.svm"])  # Imported only once.
    return context


def _reset_peak():
    if (control := Path("/proc/self/clear_refs")).exists():
        control.write_text("5")


def _memory(field):
    """In bytes; NaN outside Linux."""
    status = Path("/proc/self/status")
    found = re.search(rf"{field}:\s*(\d+)", status.read_text()) if status.exists() else None
    return 1024 * int(found[1]) if found else float("nan")


def duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def ratio(value):
    return f"{value:,.0f}×" if value >= 20 else f"{value:.1f}×"


def size(byte_count):
    return f"{byte_count / MIB:,.0f} MiB"


geometric_mean = statistics.geometric_mean


class Report:
    """Prints Markdown as results arrive. With `quick`, slow peer runs are left out, by name."""

    def __init__(self, quick=False):
        self.quick = quick
        self.missed = 0

    def table(self, *headings):
        print()
        self.row(*headings)
        self.row(*["---"] * len(headings))

    def row(self, *cells):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)

    def note(self, text):
        print(f"\n{text}", flush=True)

    def wants_slow(self, what):
        """Whether to make a slow peer run. If not, the report says what was left out."""
        if self.quick:
            print(f"Left out by --quick: {what}", flush=True)
        return not self.quick

    def target(self, what, value, *, at_least=None, at_most=None, unit="×"):
        """One figure against its goal. A miss makes the command fail."""
        met = value >= at_least if at_most is None else value <= at_most
        goal = f"at least {at_least:g}" if at_most is None else f"at most {at_most:g}"
        self.missed += not met
        verdict = "met" if met else "MISSED"
        print(f"- {verdict}: {what}: {value:,.4g}{unit} ({goal}{unit})", flush=True)
