"""Print every figure as a Markdown table: `python -m tests.benchmarks [NAME ...]`."""

import importlib
import os
import sys
from pathlib import Path

# With this set, our source would be compiled at every start, while a peer's was compiled once, by pip.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
names = sys.argv[1:] or [path.stem.removeprefix("bench_") for path in sorted(Path(__file__).parent.glob("bench_*.py"))]
print("| What | Ours | Peer | Ratio | Goal |\n|---|---|---|---|---|")
for name in names:
    for what, ours, unit, goal, peer in importlib.import_module(f"tests.benchmarks.bench_{name}").run():
        shown = [f"{float(f'{value:.3g}'):,g} {unit}" if value is not None else "" for value in (ours, peer)]
        ratio = "" if peer is None else f"{ours / peer if unit.endswith('/s') else peer / ours:.1f}"
        print(f"| {what} | {shown[0]} | {shown[1]} | {ratio} | {goal} |", flush=True)
