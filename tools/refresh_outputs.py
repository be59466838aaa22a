"""Run the lessons and save their outputs: `python tools/refresh_outputs.py [NUMBER ...]`."""

import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from shelf.bundled import NOTEBOOKS

LIVE_WIDGET = "application/vnd.jupyter.widget-view+json"


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as empty:
        client = NotebookClient(
            notebook, timeout=120, record_timing=False, store_widget_state=False, coalesce_streams=True
        )
        client.execute(cwd=empty)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # This points into a kernel that has gone. Without it, a reader sees the widget's still.
            output.get("data", {}).pop(LIVE_WIDGET, None)
    fold_predictions(notebook.cells)
    notebook.metadata.language_info.pop("version")
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    print(f"Refreshed {path.name}")


def fold_predictions(cells: list[nbformat.NotebookNode]) -> None:
    """Fold away the results between a "Predict" and the next text. Running a cell opens its result."""
    asked = False
    for cell in cells:
        cell.metadata.pop("collapsed", None)
        cell.metadata.pop("jupyter", None)
        if cell.cell_type == "markdown":
            asked = "**Predict" in cell.source
        elif asked and cell.outputs:
            cell.metadata.jupyter = {"outputs_hidden": True}
            # JupyterLab labels a fold with the first line of its first output, which would give the answer away.
            cell.outputs.insert(0, nbformat.v4.new_output("display_data"))


if __name__ == "__main__":
    for number in sys.argv[1:] or [""]:
        for lesson in sorted(NOTEBOOKS.glob(f"{number}*.ipynb")):
            refresh(lesson)
