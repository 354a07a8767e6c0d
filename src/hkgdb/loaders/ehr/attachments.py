"""The text of a note that FHIR holds as attachments."""

import base64
import html
import re
from collections.abc import Iterable
from email.message import Message

from hkgdb.loaders.ehr.fhir_resources import Attachment


def best_text(attachments: Iterable[Attachment]) -> str | None:
    """They are one note in several forms, of which plain text is the best, and then HTML."""
    forms = {_media(form).get_content_type(): form for form in attachments if form.data}
    if "text/plain" in forms:
        return _decoded(forms["text/plain"])
    return _without_markup(_decoded(forms["text/html"])) if "text/html" in forms else None


def _media(attachment: Attachment) -> Message:
    header = Message()
    header["Content-Type"] = attachment.content_type
    return header


def _decoded(attachment: Attachment) -> str:
    charset = _media(attachment).get_content_charset("utf-8-sig")
    # Some charsets can spell half of a surrogate pair, which is no text.
    return base64.b64decode(attachment.data).decode(charset).encode().decode()


def _without_markup(text: str) -> str:
    text = re.sub(r"(?i)<(style|script)\b[^<>]*>[^<]*", "", text)
    text = re.sub(r"(?i)</t[dh]>\s*<td\b", ": <td", text)  # A row reads "Fever: no".
    lines = re.sub(r"(?i)<(br|/p|/div|/li|/tr|/h\d)\b[^<>]*>", "\n", text)
    return html.unescape(re.sub(r"<[^<>]*>", " ", lines))
