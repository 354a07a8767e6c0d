"""negspacy and medspaCy, run in an environment of their own: a JSON job in, a JSON answer out.

{"terms", "texts"} is timed; {"spans": [[text, start, end], ...]} gives each span's labels.
"""

import json
import sys
import time

import spacy

CONTEXT_LABELS = {
    "is_negated": "negated",
    "is_uncertain": "possible",
    "is_hypothetical": "hypothetical",
    "is_historical": "historical",
    "is_family": "family",
}


def pipeline(peer, terms):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    if peer == "negspacy":
        import negspacy.negation  # noqa: F401  Registers the pipe.

        ruler = nlp.add_pipe("entity_ruler", "terms", config={"phrase_matcher_attr": "LOWER"})
        ruler.add_patterns([{"label": "TERM", "pattern": term} for term in terms])
        nlp.add_pipe("negex", "assertions")
    else:
        from medspacy.ner import TargetRule

        matcher = nlp.add_pipe("medspacy_target_matcher", "terms")
        matcher.add([TargetRule(term, "TERM") for term in terms])
        nlp.add_pipe("medspacy_context", "assertions")
    return nlp


def labels(peer, entity):
    if peer == "negspacy":
        return ["negated"] if entity._.negex else []
    return [label for name, label in CONTEXT_LABELS.items() if entity._.get(name)]


def timed(peer, terms, texts):
    nlp = pipeline(peer, terms)
    list(nlp.pipe(texts[:5]))
    start = time.process_time()
    found = [labels(peer, entity) for doc in nlp.pipe(texts) for entity in doc.ents]
    return {"seconds": time.process_time() - start, "mentions": len(found)}


def labelled(peer, spans):
    nlp = pipeline(peer, ["none"])
    for text, start, end in spans:
        doc = nlp(text, disable=["terms", "assertions"])
        doc.ents = [doc.char_span(start, end, "TERM", alignment_mode="expand")]
        yield labels(peer, nlp.get_pipe("assertions")(doc).ents[0])


if __name__ == "__main__":
    job = json.load(sys.stdin)
    answer = list(labelled(sys.argv[1], **job)) if "spans" in job else timed(sys.argv[1], **job)
    json.dump(answer, sys.stdout)
