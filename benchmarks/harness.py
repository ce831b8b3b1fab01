"""What the benchmarks share: a measured figure, and ways to time and weigh a piece of work."""

import json
import math
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str  # "s", "ms", "MB", "%" or "×"
    at_most: float | None = None
    at_least: float | None = None
    detail: str = ""  # such as our time and the peer's, behind a ratio

    @property
    def target(self) -> str:
        if self.at_most is not None:
            return f"≤ {self.at_most:g} {self.unit}"
        return "" if self.at_least is None else f"≥ {self.at_least:g} {self.unit}"

    @property
    def missed(self) -> bool:
        too_high = self.at_most is not None and self.value > self.at_most
        return too_high or (self.at_least is not None and self.value < self.at_least)


def best_seconds(work: Callable[[], object], repeats: int = 5, budget: float = 5.0) -> float:
    """The fastest of up to ``repeats`` runs. Slow work gets fewer, once ``budget`` seconds are spent."""
    best, spent = math.inf, 0.0
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        elapsed = time.perf_counter() - start
        best, spent = min(best, elapsed), spent + elapsed
        if spent > budget:
            break
    return best


_MEASURED = """
import json, re, time
{setup}
start = time.perf_counter()
{work}
seconds = time.perf_counter() - start
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
print(json.dumps([seconds, peak / 1024]))
"""


def in_new_process(setup: str, work: str) -> tuple[float, float]:
    """Run two pieces of code in a new Python, on Linux: the seconds of ``work``, and the peak MB of both."""
    code = _MEASURED.format(setup=setup, work=work)
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True, stdout=subprocess.PIPE)
    seconds, megabytes = json.loads(done.stdout.splitlines()[-1])
    return seconds, megabytes
