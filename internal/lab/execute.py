"""Runs one notebook and prints the outcome as JSON.

Arguments: the notebook, the kernel's name, and "true" or "false" for solutions and for HTML.
"""

import json
import os
import re
import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
lazy from nbconvert import HTMLExporter

FOLD = re.compile(r"<details\b.*?</details>", re.DOTALL | re.IGNORECASE)
GO_FENCE = re.compile(r"^[ \t]*```go[ \t\r]*\n(.*?)^[ \t]*```", re.DOTALL | re.IGNORECASE | re.MULTILINE)
COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def solutions(notebook: NotebookNode) -> list[NotebookNode]:
    """Makes a code cell of each Go fence in a folded part of a Markdown cell."""
    return [
        nbformat.v4.new_code_cell(code, metadata={"title": f"the solution in cell {number}"})
        for number, cell in enumerate(notebook.cells, 1)
        if cell.cell_type == "markdown"
        for fold in FOLD.findall(cell.source)
        for code in GO_FENCE.findall(fold)
    ]


def complaint(cell: NotebookNode) -> str:
    """Quotes a failed cell, with what it printed and the kernel's error."""
    said = [output.get("text") or output.get("evalue", "") for output in cell.outputs]
    source = "".join(f"  | {line}\n" for line in cell.source.splitlines())
    return source + COLOUR.sub("", "\n".join(text.rstrip() for text in said if text))


def execute(path: Path, kernel: str, with_solutions: bool, with_html: bool) -> dict[str, object]:
    """Returns the executed notebook, or the reason for its failure."""
    try:
        notebook = nbformat.v4.upgrade(nbformat.read(path, as_version=4))
        nbformat.validate(notebook)
    except (OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
        return {"failure": f"not a notebook: {error}"}
    own_cells = list(notebook.cells)
    for cell in own_cells:
        cell.metadata.pop("execution", None)
    if with_solutions:
        notebook.cells += solutions(notebook)

    started: dict[int, float] = {}
    seconds: list[float] = []
    client = NotebookClient(notebook, kernel_name=kernel, coalesce_streams=True, extra_arguments=["-raw_error"])
    client.record_timing = False  # GoNB's timestamps are whole seconds, and would differ in every run
    client.on_cell_execute = lambda cell_index, **_: started.update({cell_index: time.perf_counter()})
    client.on_cell_executed = lambda cell_index, **_: seconds.append(time.perf_counter() - started[cell_index])
    try:
        client.execute()
    except (CellExecutionError, DeadKernelError) as error:
        last = max(started)
        cell = notebook.cells[last]
        title = cell.metadata.title if last >= len(own_cells) else f"cell {last + 1}"
        verb = "killed the kernel" if isinstance(error, DeadKernelError) else "failed"
        return {"failure": f"{title} {verb}:\n{complaint(cell)}"}

    notebook.cells = own_cells
    notebook.metadata.kernelspec = {"name": kernel, "display_name": kernel, "language": "go"}
    html = ""
    if with_html:
        html, _ = HTMLExporter().from_notebook_node(notebook, {"metadata": {"name": path.stem}})
    return {"notebook": nbformat.writes(notebook) + "\n", "html": html, "cell_seconds": seconds}


def main() -> None:
    """Keeps standard output for the reply, since the kernel would inherit it."""
    path, kernel, with_solutions, with_html = sys.argv[1:]
    with os.fdopen(os.dup(1), "w") as reply:
        os.dup2(2, 1)
        json.dump(execute(Path(path), kernel, with_solutions == "true", with_html == "true"), reply)


if __name__ == "__main__":
    main()
