"""The resources in FHIR's JSON, in bundles or not: where each is from, and what it refers to."""

import hashlib
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import Any
from urllib.parse import unquote

import msgspec

from hkgdb.core.errors import InputError
from hkgdb.loaders.ehr import fhir_resources as r4

Json = tuple[str, int | None, bytes]  # A file's name, a line of it, and the resource there.

BY_IDENTIFIER = "?"
DELETED = "Deleted"  # In place of a resource's type.
OLDER = -math.inf  # The version of what a bundle of history lists below a later one.

_SERVER = re.compile(r"(?i)https?://(.+?)/[a-z]+/[^/]+(/_history/[^/]+)?")
_EPISODE = "EpisodeOfCare"
_NO_REFERENCE = r4.Reference()


class Resource(msgspec.Struct, gc=False):
    """``bundled`` gives the type and id of each ``fullUrl`` in the resource's bundle.

    ``encoding`` is the user's, for an attachment that states none.
    """

    type: str
    key: str
    json: bytes | msgspec.Raw
    header: r4.Header
    subject: r4.Reference
    origin: tuple[str, str, str]  # Its file, its own server, and that of its subject.
    version: float
    bundled: Mapping[str, str]
    encoding: str | None = None

    @property
    def id(self) -> str:
        return self.key.partition("/")[2]

    def target(self, reference: r4.Reference) -> tuple[str, str | None]:
        """The type referred to, if it shows; and the id, or ``?system|value`` in its place.

        The ``#1`` of a contained resource means nothing outside its container.
        """
        url, identifier = reference.reference, reference.identifier
        stated = reference.type.rpartition("/")[2]
        if "?identifier=" in url:
            path, _, token = url.partition("?identifier=")
            return path.rpartition("/")[2], BY_IDENTIFIER + unquote(token).lstrip("|")
        if not url and identifier.value:
            return stated, tokens([identifier]).partition("\t")[0]
        type, id = _type_and_id(self.bundled.get(url, url))
        return type or stated, None if url.startswith("#") else id or None

    def visit(self, *references: r4.Reference) -> str | None:
        """The id of the first encounter. Some fields may name an episode of care instead."""
        return next((id for type, id in map(self.target, references) if type != _EPISODE), None)

    def is_local(self, reference: r4.Reference) -> bool:
        """Is it to a resource on this one's own server?"""
        return _server(reference.reference) in ("", self.origin[1])

    def inner(self, within: Sequence[msgspec.Raw], type: str, reference: r4.Reference) -> Any:
        """The contained resource that is referred to, if it is one."""
        return dict(self.contained(within, type)).get(reference.reference) if within else None

    def contained(self, within: Sequence[msgspec.Raw], type: str) -> Iterator[tuple[str, Any]]:
        """Those of this type, each as the reference to it and as a resource."""
        for json in within:
            if (header := decode(r4.Header, json)).resource_type == type:
                yield f"#{header.id}", msgspec.structs.replace(self, type=type, json=json)


def each_resource(jsons: Sequence[Json], read: Callable[[Resource], None]) -> None:
    for file, line, json in jsons:
        try:
            listed = decode(list[msgspec.Raw], json) if json[:80].lstrip()[:1] == b"[" else [json]
            for item in listed:
                _unpack(item, decode(r4.Header, item), file, read)
        except (ValueError, LookupError, RecursionError) as error:
            cause = error if isinstance(error, msgspec.DecodeError) else "it cannot be decoded"
            cause = re.sub(r"enum value .* - at", "value - at", str(cause))
            message = f"this is not a valid FHIR R4 resource ({cause}). Export it again."
            raise InputError.at(file, line, message) from None


def decode(shape: Any, json: bytes | msgspec.Raw) -> Any:
    return _decoder(shape).decode(json)


def tokens(identifiers: Sequence[r4.Identifier]) -> str:
    """How a reference may give each identifier, with its system and without. Tabs part them."""
    given = [(f"{one.system}|{one.value}", one.value) for one in identifiers if one.value]
    return "\t".join([BY_IDENTIFIER + token.lstrip("|") for pair in given for token in pair])


@cache
def _decoder(shape: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(shape)


@cache
def _check_type(name: str) -> None:
    if not re.fullmatch("([A-Z][a-z]+)+", name):
        raise msgspec.DecodeError("its resourceType is missing or misspelt")


def _unpack(
    json: bytes | msgspec.Raw,
    header: r4.Header,
    file: str,
    read: Callable[[Resource], None],
    url: str = "",
    bundled: Mapping[str, str] = {},
    older: bool = False,
) -> None:
    type = header.resource_type
    if type == "Bundle":
        _unpack_bundle(decode(r4.Bundle, json), file, read)
        return
    _check_type(type)
    key = _key(header, url) or f"{type}/{hashlib.sha256(json).hexdigest()[:32]}"
    about = header.subject or header.patient
    subject = decode(r4.Reference | list[Any] | None, about) if about else _NO_REFERENCE
    subject = subject if isinstance(subject, r4.Reference) else _NO_REFERENCE
    origin = file, _server(url), _server(subject.reference)
    version = OLDER if older else _version(header.meta)
    read(Resource(type, key, json, header, subject, origin, version, bundled))


def _unpack_bundle(bundle: r4.Bundle, file: str, read: Callable[[Resource], None]) -> None:
    """A history lists the newest version first. That may be the resource's deletion."""
    headers = [decode(r4.Header, e.resource) if e.resource else None for e in bundle.entry]
    entries = list(zip(bundle.entry, headers, strict=True))
    bundled = {e.full_url: _key(h, e.full_url) for e, h in entries if h and e.full_url}
    seen = set[str]()
    for entry, header in entries:
        url = entry.full_url
        deleted = entry.request.method == "DELETE"
        key = _key(header, url) if header else "/".join(_type_and_id(entry.request.url or url))
        older = bundle.type == "history" and key in seen
        seen.update(filter(None, [key]))
        if deleted and not older:
            origin = file, _server(url), ""
            read(Resource(DELETED, key, b"", r4.Header(), _NO_REFERENCE, origin, math.inf, {}))
        if header:
            _unpack(entry.resource, header, file, read, url, bundled, older)


def _key(header: r4.Header, url: str) -> str:
    """In a transaction, a resource may have no id but its entry's ``fullUrl``."""
    id = header.id or _type_and_id(url)[1]
    return id and f"{header.resource_type}/{id}"


def _type_and_id(url: str) -> tuple[str, str]:
    """Of ``Patient/7``, ``https://host/Patient/7/_history/2`` and ``urn:uuid:7``."""
    path, _, id = url.partition("/_history/")[0].removeprefix("urn:uuid:").rpartition("/")
    return path.rpartition("/")[2], id


def _server(url: str) -> str:
    """
    >>> _server("https://A.example:443/fhir/Patient/7/_history/2"), _server("Patient/7")
    ('a.example/fhir', '')
    """
    found = _SERVER.fullmatch(url) if "://" in url else None
    return re.sub(r"^([^/]*):(80|443)\b", r"\1", found[1].lower()) if found else ""


def _version(meta: r4.Version) -> float:
    """Greater for a later one, and NaN if that does not show."""
    if str(meta.version_id).isdecimal():
        return float(str(meta.version_id))
    if meta.last_updated:
        with suppress(ValueError, OverflowError, OSError):
            return datetime.fromisoformat(meta.last_updated).timestamp()
    return math.nan
