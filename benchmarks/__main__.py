"""Run every module of this folder that has a ``run(data)``, and print its figures."""

import argparse
import importlib
import sys
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

PARTS = sorted(
    path.stem for path in Path(__file__).parent.glob("[a-z]*.py") if "\ndef run(" in path.read_text("utf-8")
)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds public/ and rules/")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    arguments = parser.parse_args()
    console, missed = Console(width=170, markup=False), 0
    for part in arguments.parts or PARTS:
        table = Table(
            "What", "Measured", "Target", "", "Detail", title=part, title_justify="left", box=box.MARKDOWN
        )
        for figure in importlib.import_module(f"benchmarks.{part}").run(arguments.data.resolve()):
            missed += figure.missed
            measured = f"{figure.value:,.{0 if figure.value >= 100 else 2}f} {figure.unit}"
            table.add_row(
                figure.name, measured, figure.target, "MISSED" if figure.missed else "", figure.detail
            )
        console.print(table)
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
