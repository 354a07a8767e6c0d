"""Boolean cohort definitions: their syntax, and the patients who meet them."""
