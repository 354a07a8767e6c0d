"""The ages and the words for sex that files and options may hold."""

MAX_AGE = 130
SEX_NAMES = {
    **dict.fromkeys(("female", "f", "woman"), "female"),
    **dict.fromkeys(("male", "m", "man"), "male"),
}
