"""Read and run notebooks."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

LARGEST_NOTEBOOK = 100_000_000  # bytes


def read(path: Path) -> NotebookNode:
    if path.stat().st_size > LARGEST_NOTEBOOK:
        raise ValueError(f"{path} is over 100 MB. Clear its outputs and save it again.")
    try:
        notebook: NotebookNode = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError) as cause:
        raise ValueError(f"{path} is not a Jupyter notebook (.ipynb): {cause}") from None
    return notebook


def code_of(notebook: NotebookNode) -> list[str]:
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def from_code(sources: Iterable[str]) -> NotebookNode:
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    notebook: NotebookNode = nbformat.v4.new_notebook(cells=cells)
    return notebook


def execute(notebook: NotebookNode, folder: Path, **options: Any) -> None:
    """Run every cell in a new kernel, in place. `options` go to nbclient."""
    from nbclient import NotebookClient  # slow to load, and grading does without it
    from traitlets.config import Config

    NotebookClient(
        notebook,
        kernel_name="python3",
        config=Config({"KernelManager": {"transport_encryption": "auto"}}),
        store_widget_state=False,
        record_timing=False,
        coalesce_streams=True,
        resources={"metadata": {"path": str(folder)}},
        **options,
    ).execute()
