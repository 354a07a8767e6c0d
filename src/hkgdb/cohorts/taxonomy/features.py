"""The six binary features of Chamberlin et al. Where they leave a border open, we draw it here."""

DEFINITIONS = {
    "temporal": "Any time condition: a date, a duration, an order of events, a new onset, or an "
    "event within a stay. An age, or the setting alone, is not one.",
    "text": "Something that codes, orders and results seldom hold, so that free text is needed: a "
    "symptom, a finding, a cause, a purpose, a severity, a technique or a social circumstance.",
    "medication": "A drug, a class of drugs or a vaccine.",
    "procedure": "A procedure, surgical or not: operations, imaging, therapies and lab tests.",
    "additional": "A criterion on the value or result of a test or an examination.",
    "condition": "A specific diagnosis, required or excluded. A symptom alone is not one.",
}
FEATURES = tuple(DEFINITIONS)

DEFAULT_NAME = "default"
DEFAULT_RATERS = ("rater1", "rater2", "rater3")
