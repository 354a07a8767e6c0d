import re

from hypothesis import given
from hypothesis import strategies as st

from hkgdb.text.strings import Strings
from hkgdb.text.tokens import LOWER, SYMBOL, TITLE, UPPER, key_of, tokenize

WORD = st.text("azAZ", min_size=1, max_size=30)
BETWEEN = st.sampled_from(
    [" ", ", ", ". ", "\n", "@", "[", "{", "/"]
)  # With the letters' neighbours.


def described(word):
    if not word.isalpha():
        return key_of(word), 0, SYMBOL
    capitals = sum(letter.isupper() << place for place, letter in enumerate(word))
    shape = UPPER if word.isupper() else TITLE if word[0].isupper() else LOWER
    return key_of(word.lower()), capitals, shape


@given(st.lists(st.lists(st.tuples(BETWEEN, WORD).map("".join)).map("".join), max_size=3))
def test_words_of_any_length_and_case_agree_with_a_regular_expression(texts):
    texts = [text[1:] for text in texts]
    tokens = tokenize(Strings.of(texts))
    found = tokens[tokens["end"] > tokens["start"]][["key", "capitals", "shape"]].tolist()
    assert found == [described(word) for word in re.findall(r"\w+|\S", " ".join(texts))]
