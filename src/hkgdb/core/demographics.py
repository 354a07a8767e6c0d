"""The ages, their units, and the words for sex that files and options may hold."""

MAX_AGE = 130
DAYS_IN = {"day": 1, "week": 7, "month": 365.25 / 12, "year": 365.25}
SEX_NAMES = {
    **dict.fromkeys(("female", "f", "woman"), "female"),
    **dict.fromkeys(("male", "m", "man"), "male"),
}
