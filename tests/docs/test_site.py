"""The manual builds as a site, and its reference is that of today's code."""

import subprocess
import sys

from scripts.write_reference import pages
from tests.docs.pages import ROOT


def test_the_reference_is_up_to_date():
    stale = [path.name for path, text in pages().items() if path.read_text("utf-8") != text]
    assert stale == [], "Run: python scripts/write_reference.py"


def test_the_site_has_every_page_and_no_broken_link(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    built = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    assert len([*tmp_path.rglob("*.html")]) >= len([*ROOT.glob("docs/*.md")])
