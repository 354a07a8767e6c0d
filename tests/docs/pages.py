"""The examples in the README and under docs/, as the pages have them."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

PROGRAMS = {"python", "cypher", "sparql"}
NOT_CODE = {"", "text", "mermaid", "turtle", "json", "csv", "toml", "yaml"}

_FENCED = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Example:
    """A shell command with the output that the page shows for it, or a whole program."""

    language: str
    code: str
    shown: str = ""


def examples(page):
    for _, language, block in _FENCED.findall(page.read_text("utf-8")):
        text = re.sub(r" *\\\n *", " ", textwrap.dedent(block))
        if language == "sh":
            lines = [line for line in text.splitlines() if line.strip()[:1] not in ("", "#")]
            yield from (Example("sh", line) for line in lines)
        elif language == "console":
            turns = [turn.partition("\n") for turn in re.split(r"(?m)^\$ ", text)[1:]]
            yield from (Example("sh", command, shown) for command, _, shown in turns)
        elif language in PROGRAMS:
            yield Example(language, textwrap.dedent(block))
        else:
            assert language in NOT_CODE, f"No test runs the ```{language} blocks of {page.name}."


def inline_commands(page):
    """The ``hkgdb ...`` spans in a page's sentences and tables."""
    prose = _FENCED.sub("", page.read_text("utf-8"))
    spans = (" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose))
    return [span for span in spans if span.startswith("hkgdb ")]
