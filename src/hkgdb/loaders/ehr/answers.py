"""Answers by which an observation does not assert its finding."""

# For a whole answer, in words.
DENIAL = (
    r"(?i)(no?|0|false|absent|neg(ative)?|denie[sd]|none|never|unknown"
    r"|not (present|detected|asked|assessed))\.?"
)
