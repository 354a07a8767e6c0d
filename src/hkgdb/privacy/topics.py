"""The gate for scores of topics. B-Pref is a fraction of a topic's relevant patients, so its digits
tell how many they are."""

import logging

import pandas as pd

from hkgdb.privacy.disclosure import SmallCounts, is_small

log = logging.getLogger(__name__)


def withheld_topics(
    scores: pd.DataFrame, small_counts: SmallCounts, *, simulated: bool = False
) -> list[str]:
    """Those whose scores may not leave. Scores without ``relevant`` count as already released."""
    if simulated or small_counts == "keep" or "relevant" not in scores:
        return []
    topics = scores["topic"][is_small(scores["relevant"])].unique().tolist()
    if topics:
        log.info(
            "Left out the scores of %d topics with 1 to 10 relevant patients. "
            "--small-counts keep writes them, for you alone.",
            len(topics),
        )
    return topics
