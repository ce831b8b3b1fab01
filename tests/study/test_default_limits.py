"""Each limit at its real default, in a process that is stopped if it takes too much memory or time."""

import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="memory is watched through /proc")

MOST_SECONDS = 90  # room for compiling the kernels on a busy machine
PROGRAM = """
import gzip, sys
from pathlib import Path
import rulee_garvis as rg
from rulee_garvis.engine.query import select_rows
from tests.builders import SAMPLES

path, items = Path(sys.argv[1]), ["item " + str(number) for number in range(40)]
groceries = lambda: rg.mine(rg.read_baskets(SAMPLES / "groceries.csv"), min_support=0.001, min_confidence=0.1)
try:
    {work}
except rg.InputError as error:
    print("Refused:", error)
"""
CASES = {
    "a file": (
        "path.write_text('fig,oat\\n'); path.open('r+').truncate(2**32 + 1); rg.read_baskets(path)",
        "Refused:.*limit of 4 GB.*size_limit",
        500,
    ),
    "a file once unpacked": (
        "path.write_bytes(gzip.compress(b'fig,oat\\n' * 2**20) * 513); rg.read_baskets(path)",
        "Refused:.*limit of 4 GB.*size_limit",
        500,
    ),
    "rules": (
        "rg.mine(rg.read_baskets([items]), min_count=1, max_length=40)",
        "Refused:.*5,000,000 rules",
        2000,
    ),
    "itemsets": (
        "all_but_one = [items[:n] + items[n + 1:] for n in range(40)]; "
        "rg.mine(rg.read_baskets(all_but_one), min_count=1, min_confidence=1)",
        "Refused:.*20,000,000 frequent itemsets.*support of",
        2000,
    ),
    "SQL's time": (
        "groceries().query('WITH RECURSIVE t(id) AS (SELECT 0 UNION ALL SELECT id FROM t) FROM t ORDER BY id "
        "LIMIT 1')",
        "Refused:.*stopped after 10 s",
        1000,
    ),
    "SQL's memory": (
        "select_rows(groceries(), 'SELECT a.id FROM rules a, rules b, rules c "
        "ORDER BY a.lift, b.lift, c.lift, b.support, c.support', seconds=60)",
        "Refused:.*more than 2,048 MB",
        3000,
    ),
    "exact clustering": (
        "print(rg.parcom(groceries(), algorithm='average', similarity='items').summary)",
        "in a sample of [\\d,]+ of the rules' 12,293 itemsets",
        1500,
    ),
}


def peak_megabytes(process):
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0  # it has just ended


@pytest.mark.parametrize("case", CASES)
def test_past_a_limit(case, tmp_path):
    work, expected, most_megabytes = CASES[case]
    command = [sys.executable, "-c", PROGRAM.format(work=work), tmp_path / "large.csv"]
    deadline = time.monotonic() + MOST_SECONDS
    with subprocess.Popen(
        command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            while process.poll() is None:
                assert peak_megabytes(process) < most_megabytes
                assert time.monotonic() < deadline
                time.sleep(0.02)
        finally:
            process.kill()
            (tmp_path / "large.csv").unlink(missing_ok=True)
        assert re.search(expected, process.stdout.read())
