"""The notebook runs, and shows what it gives today."""

import os
import re
import sysconfig

import nbformat
from nbclient import NotebookClient

from tests.docs.pages import ROOT

TUTORIAL = ROOT / "docs" / "tutorial.ipynb"


def texts(notebook):
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    return "\n".join(o.get("text", "") or o.data["text/plain"] for o in outputs).split()


def test_it_gives_the_outputs_that_it_shows(neo4j, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(TUTORIAL, 4)
    shown = texts(notebook)
    NotebookClient(notebook, timeout=300).execute(cwd=tmp_path)
    assert texts(notebook) == shown, "Run: jupyter execute --inplace docs/tutorial.ipynb"


def test_it_is_small_and_holds_nothing_private():
    notebook = nbformat.read(TUTORIAL, 4)
    assert TUTORIAL.stat().st_size < 100_000
    assert '"image/png"' in TUTORIAL.read_text("utf-8")
    assert not re.findall(
        r"(?i)/(?:tmp|home|root|users)/|password|\bP\d{5}", " ".join(texts(notebook))
    )
    for cell in notebook.cells:
        for link in re.findall(r"\]\(([^)#]+)", cell.source):
            assert (TUTORIAL.parent / link).exists(), link
