"""What a reader sees of a note that was exported as HTML or RTF, or with its characters escaped."""

import html
import re
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hkgdb.core.arrow import as_numpy

_BLOCKS = "address article blockquote body center div dl dt fieldset form h1 h2 h3 h4 h5 h6 hr html"
_BLOCKS += " caption item li list ol p paragraph pre section table tr ul"
_INLINE = "a b br content dd del em font head i img input label mark s script span strike strong"
_INLINE += " style sub sup td th u"
_BLOCK_TAGS = frozenset(_BLOCKS.split())
_UNSEEN_TAGS = frozenset({"del", "s", "script", "strike", "style", "template", "title", "xml"})
_UNSEEN_STYLE = "display:none|visibility:hidden|line-through"
_LEADS = {"li": "• ", "item": "• ", **{f"h{level}": "#" * level + " " for level in range(1, 7)}}

# A tag that we know, so that "<b" in "a <b or c" and "<name>" in a template stay text.
_ATTRIBUTES = r"(?:\s+[\w:-]+\s*=[^<>]*|\s*/?)>"
_LAYOUT = rf"(?i:</?(?:{'|'.join(_BLOCKS.split())}|br){_ATTRIBUTES})"
_TAG = rf"(?i:</?(?:{'|'.join(f'{_BLOCKS} {_INLINE}'.split())}){_ATTRIBUTES})"
_STRAY_BRACKET = r"<(?!!--|/?[a-zA-Z][\w:-]*(?:\s[^<>]*|/)?>|[?!](?!\[(?!if|endif))[^<>]*>)"
_RTF = "^\ufeff?" + r"\s*\{\\rtf"
_ENTITY = r"&(?:[a-zA-Z]{2,8}\d{0,2}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});"
_BREAK = r"(?:\\r)?\\{1,2}n|\\r|\\\.br\\|(?:\\X0D\\)?\\X0A\\|\\X0D(?:0A)?\\|_x000[AD]_(?:\r?\n)?"
_NUMBERED = r"\\u[0-9a-fA-F]{4}"
# UTF-8 that was once read as Windows-1252.
_GARBLED = {sign.encode().decode("cp1252"): sign for sign in "’‘“–—•…\xa0°±éèöüç"}
_ESCAPE = "|".join((_ENTITY, _BREAK, r"\\t", _NUMBERED, *_GARBLED))

# One piece of RTF: a character by its number with its stand-in, bytes, a control, or plain text.
_RTF_PIECE = re.compile(
    r"(\\u-?\d+ ?(?:\\'\w\w|[^\\{}])?|(?:\\'\w\w)+|\\[a-zA-Z]+-?\d* ?|\\.)|([^\\{}\r\n]+)",
    re.DOTALL,
)
_RTF_SILENT = re.compile(
    r"\\(?!(?:par|line|tab|row|cell|nestcell|sect|page|bullet|e[mn]dash|[eq][mn]space|[lr](?:dbl)?quote)"
    r"\b|u-?\d)[a-zA-Z*]"
)
_RTF_UNSEEN = re.compile(r"\{[^{}]*?\\(?:v|deleted|strike)(?![a-z0])[^{}]*\}|\\bin\d+[^}]*")
_MARK = "\ufdd0"  # Unicode keeps this code point for a program's own use.


class Piece(NamedTuple):
    """What is shown for the characters from start up to end."""

    text: str
    start: int
    end: int


class Visible(NamedTuple):
    """A note as shown. Its character i stands for ``note[starts[i]:ends[i]]``."""

    text: str
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]


def has_markup(texts: pa.Array) -> NDArray[np.bool_]:
    return as_numpy(pc.match_substring_regex(texts, f"{_RTF}|{_TAG}|{_ESCAPE}"))


def visible(note: str) -> Visible:
    r"""The text that a reader sees. Headings, lists and tables come out as in Markdown.

    >>> visible("<h2>Exam</h2><table><tr><td>Fever</td><td>No</td></tr></table>").text
    '## Exam\nFever | No\n'
    >>> visible(r"{\rtf1 Doesn\'92t cough.\par}").text
    'Doesn’t cough.\n'
    """
    if re.match(_RTF, note):
        return _joined(_rtf_pieces(note))
    if re.search(_TAG, note):
        shown = _joined(_html_pieces(note))
        return _within(shown, _unescaped(shown.text)) if re.search(_ESCAPE, shown.text) else shown
    shown = _joined(_unescaped(note))
    return _within(shown, _html_pieces(shown.text)) if re.search(_TAG, shown.text) else shown


def _joined(pieces: Iterable[Piece]) -> Visible:
    """A piece as long as its source stands for it character by character; any other as a whole."""
    texts, firsts, stops = list(zip(*pieces, strict=True)) or ((), (), ())
    lengths = np.fromiter(map(len, texts), np.int32)
    starts, ends = np.array(firsts, np.int32), np.array(stops, np.int32)
    verbatim = (ends - starts == lengths).repeat(lengths)
    steps = np.arange(len(verbatim), dtype=np.int32) - (lengths.cumsum() - lengths).repeat(lengths)
    starts = (starts.repeat(lengths) + steps * verbatim).astype(np.int32)
    return Visible("".join(texts), starts, np.where(verbatim, starts + 1, ends.repeat(lengths)))


def _within(outer: Visible, pieces: Iterable[Piece]) -> Visible:
    """Pieces of a text that was itself escaped, placed in the note."""
    inner, last = _joined(pieces), len(outer.text) - 1
    starts = outer.starts[np.minimum(inner.starts, last)]
    return Visible(inner.text, starts, np.maximum(starts, outer.ends[(inner.ends - 1).clip(0)]))


def _unescaped(note: str) -> Iterator[Piece]:
    done = 0
    for escape in re.finditer(_ESCAPE, note):
        yield Piece(note[done : escape.start()], done, escape.start())
        yield Piece(_character(escape[0]), *escape.span())
        done = escape.end()
    yield Piece(note[done:], done, len(note))


def _character(escape: str) -> str:
    if escape.startswith("&"):
        return html.unescape(escape)
    if escape.startswith(r"\u"):
        return _encodable(chr(int(escape[2:], 16)))
    return _GARBLED.get(escape, "\t" if escape == r"\t" else "\n")


def _encodable(text: str) -> str:
    """Half of a surrogate pair has no UTF-8."""
    return text.encode(errors="replace").decode()


def _rtf_pieces(note: str) -> Iterator[Piece]:
    """striprtf keeps no offsets, so each piece gets a number that passes through as text."""
    from striprtf.striprtf import rtf_to_text

    spans: list[tuple[int, int]] = []

    def numbered(piece: re.Match[str]) -> str:
        if _RTF_SILENT.match(piece[0]):
            return piece[0]
        spans.append(piece.span())
        return f"{_MARK}{len(spans) - 1}{_MARK}{piece[0]}{{}}"

    source = _RTF_UNSEEN.sub(lambda unseen: "\n" * len(unseen[0]), note.replace(_MARK, " "))
    try:
        shown = rtf_to_text(_RTF_PIECE.sub(numbered, source), errors="replace")  # type: ignore[no-untyped-call]
    except (ValueError, LookupError, TypeError, OverflowError):  # It is not RTF after all.
        yield Piece(note, 0, len(note))
        return
    for number, text in re.findall(f"{_MARK}([0-9]+){_MARK}([^{_MARK}]*)", _encodable(shown)):
        if int(number) < len(spans):
            yield Piece(" | " if text == "|" else text, *spans[int(number)])


def _html_pieces(note: str) -> list[Piece]:
    """What never closes stays text. Python's parser would drop it, or take quadratic time."""
    source = re.sub(_STRAY_BRACKET, _MARK, note.replace(_MARK, " "))
    for opening, closing in (("!--", "-->"), ("script", "</script"), ("style", "</style")):
        closed = max((end.end() for end in re.finditer(closing, source, re.IGNORECASE)), default=0)
        source = source[:closed] + re.sub(f"(?i)<(?={opening})", _MARK, source[closed:])
    page = _Page(note)
    page.feed(source)
    page.close()
    return page.pieces


class _Page(HTMLParser):
    """Lays pieces out as a browser does: a line for each block, and a bar between cells."""

    def __init__(self, note: str) -> None:
        super().__init__(convert_charrefs=False)
        self.pieces: list[Piece] = []
        self._note = note
        self._lines = [0, *(line.end() for line in re.finditer("\n", note))]
        # In text with no more than a bold word here and there, the line breaks are the layout.
        self._keeps_lines = not re.search(_LAYOUT, note)
        self._closed = set(re.findall(r"</(\w+)", note.lower()))
        self._unseen: list[str] = []
        self._last, self._lead, self._in_cell = "\n", "", False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        style = (attributes.get("style") or "").replace(" ", "").lower()
        hidden = "hidden" in attributes or re.search(_UNSEEN_STYLE, style)
        if self._unseen or hidden or tag in _UNSEEN_TAGS:
            # An element that is never closed would hide the rest of the note.
            if tag in self._closed and self._unseen[:1] in ([], [tag]):
                self._unseen.append(tag)
        elif tag == "input":
            box = "☒" if "checked" in attributes else "☐"
            ticked = attributes.get("type") in ("checkbox", "radio")
            typed = "" if attributes.get("type") == "hidden" else attributes.get("value")
            self._show(f" {box if ticked else typed or ''} ", len(self.get_starttag_text() or ""))
        else:
            self._keeps_lines |= tag == "pre" or "white-space:pre" in style
            self._open(tag)

    def handle_endtag(self, tag: str) -> None:
        if self._unseen:
            if tag == self._unseen[-1]:
                self._unseen.pop()
        elif tag in _BLOCK_TAGS and tag != "dt":
            self._keeps_lines &= tag != "pre"
            self._in_cell &= tag not in ("tr", "table", "dl")
            self._end_line()
            if tag not in ("p", "div"):
                self._lead = ""

    def handle_data(self, data: str) -> None:
        text = data.replace(_MARK, "<")
        if not self._keeps_lines:
            text = text.replace("\n", " ").replace("\r", " ")
            if not text.strip(" \t"):
                text = "" if self._last.isspace() else " "
        self._show(text, len(data))

    def handle_entityref(self, name: str) -> None:
        self._show_reference(len(name) + 1)

    def handle_charref(self, name: str) -> None:
        self._show_reference(len(name) + 2)

    def _show_reference(self, length: int) -> None:
        written = self._note[self._place() : self._place() + length + 1]
        written = written if written.endswith(";") else written[:-1]
        self._show(html.unescape(written) if length < 12 else written, len(written))

    def _open(self, tag: str) -> None:
        if tag in ("td", "th", "dd"):
            bar = " | " if self._in_cell or tag == "dd" else ""
            self._lead, self._in_cell = self._lead.strip("\n") + bar, True
        elif tag == "br" and not self._lead:
            self._show("\n", 0)
        elif tag in _BLOCK_TAGS:
            if tag in ("tr", "table", "dt"):
                self._lead, self._in_cell = "", False
            if "|" not in self._lead:
                self._end_line()
                self._lead = _LEADS.get(tag, self._lead)

    def _end_line(self) -> None:
        """Within a cell the break waits for more text, since the next cell stays on this line."""
        if self._in_cell:
            self._lead = self._lead or "\n" * (self._last != "\n")
        elif self._last != "\n":
            self._lead = ""
            self._show("\n", 0)

    def _show(self, text: str, length: int) -> None:
        if not text or self._unseen or (self._lead and text.isspace()):
            return
        start = self._place()
        if self._lead:
            self.pieces.append(Piece(self._lead, start, start))
        self.pieces.append(Piece(text, start, start + length))
        self._last, self._lead = text[-1], ""

    def _place(self) -> int:
        line, column = self.getpos()
        return self._lines[line - 1] + column
