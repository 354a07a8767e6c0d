"""The few rows that lead docs/performance.md. They are medians of several rounds."""

from typing import NamedTuple

from benchmarks.page import Row, Table, duration, rounded, size
from benchmarks.race import Race

TABLE = Table("headlines", ["Job", "Command", "Python call", "Memory", "Against the peer"])
ROUNDS = 5


class Headline(NamedTuple):
    """``ours`` and ``theirs`` say which times are compared: ``process`` or ``call``."""

    job: str
    peer: str = ""
    ours: str = "call"
    theirs: str = "call"
    rounds: int = ROUNDS

    def cells(self, result: Race) -> Row:
        row = {
            "Job": self.job,
            "Command": duration(result.ours.process),
            "Python call": duration(result.ours.call),
            "Memory": size(result.megabytes),
        }
        if self.peer and (peer := result.peers[0]):
            ratio = getattr(peer, self.theirs) / getattr(result.ours, self.ours)
            subject = "The call" if self.ours == "call" else "The command"
            row["Against the peer"] = f"{subject} is {rounded(ratio)}x {self.peer}"
        return row


HEADLINES = {
    ("extract", "small"): Headline("`extract` 20 notes", "negspacy", "process", "process"),
    ("extract", "large"): Headline("`extract` 95 MB of notes", "negspacy (scaled)", rounds=3),
    ("ingest, notes", "large"): Headline("`ingest` those notes", rounds=3),
    ("ingest, mentions", "large"): Headline("`ingest` 2,000,000 mentions", "pandas and SciPy"),
    ("learn, with intervals", "large"): Headline(
        "`learn` noisy-OR from 273,174 records, with intervals",
        "SciPy's fit alone (scaled)",
        "process",
    ),
    ("learn, noisy_or", "large"): Headline("The same with `--scores-only`", "SciPy (scaled)"),
    ("diagnose", "small"): Headline("`diagnose` two symptoms"),
    ("diff", "small"): Headline("`diff` two graphs of 800 edges", "pandas", "process", "process"),
    ("load, new", "large"): Headline("`load --file` 76,596 edges", "batched `MERGE`", rounds=3),
    ("export, ttl", "large"): Headline("`export` them as Turtle", "rdflib (scaled)", rounds=3),
    ("cohort index", "large"): Headline(
        "`cohort index` 1,000,000 documents", "Lucene", "process", "process", rounds=3
    ),
    ("cohort search, bm25", "small"): Headline(
        "`cohort search` 2,000 documents by BM25", "Lucene", "process", "process"
    ),
    ("cohort search, bm25", "large"): Headline("The same in 1,000,000 documents", "Lucene"),
    ("cohort select, codes", "small"): Headline(
        "`cohort select` by codes in 33,983 documents", "pandas", "process", "process"
    ),
}
FROM_A_STOPPED_SERVER = "load, built-in", "`load --graph noisy_or_ed`, with Neo4j stopped"
ORDER = [(FROM_A_STOPPED_SERVER[1],), *((headline.job,) for headline in HEADLINES.values())]


def stopped_cells(command: float, start: float) -> Row:
    return {
        "Job": FROM_A_STOPPED_SERVER[1],
        "Command": duration(command),
        "Against the peer": f"It takes {rounded(command / start)} times as long as `db start`",
    }
