"""Which server each resource is from. An id is unique only on its own server."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from os.path import commonprefix
from typing import NamedTuple

from hkgdb.core.errors import InputError

Origin = tuple[str, str, str]  # A resource's file, its own server, and that of its subject.


class Person(NamedTuple):
    """A Patient resource. ``known_as`` has the ``tokens`` of its identifiers."""

    origin: str
    id: str
    birth: str
    known_as: str

    def is_not(self, other: "Person") -> bool:
        """A birth date may be corrected, but the record's numbers then stay."""
        shorter = min(len(self.birth), len(other.birth))
        own, others = (set(one.known_as.split("\t")[::2]) for one in (self, other))
        shared = own & others - {""}
        return self.birth[:shorter] != other.birth[:shorter] and not shared


def id_prefixes(origins: Collection[Origin], people: Iterable[Person]) -> dict[str, str]:
    """What goes before the ids of each origin: its server's name, or nothing if there is one.

    NDJSON often names no server. A folder is then a server of its own if its patients are other
    people than those with the same ids elsewhere.
    """
    homes = {home for _, home, _ in origins}
    # A server behind a proxy gives its own resources one address, and its references another.
    named = {o: o[2] if o[2] and (o[2] in homes or not o[1]) else o[1] for o in origins}
    addresses = set(named.values()) - {""}
    in_folder, in_file = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for (file, _, _), server in named.items():
        in_folder[_folder(file)].update(filter(None, [server]))
        in_file[file].update(filter(None, [server]))
    places = {
        "\t".join(o): server
        or _only(in_file[o[0]])
        or _only(in_folder[_folder(o[0])])
        or _folder(o[0])
        for o, server in named.items()
    }
    servers = _joined(places, addresses, people)
    if len(set(servers.values())) < 2:
        return dict.fromkeys(places, "")
    root = "/".join(commonprefix([folder.split("/")[:-1] for folder in in_folder]))  # noqa: RUF071
    return {
        origin: servers[place].removeprefix(f"{root}/") + "/" for origin, place in places.items()
    }


def refuse_shared_ids(people: Iterable[Person]) -> None:
    """Among the current Patient resources, whose ids have their prefixes."""
    seen: dict[str, Person] = {}
    for person in people:
        if (first := seen.setdefault(person.id, person)).is_not(person):
            file, other = (each.origin.rsplit("\t", 2)[0] for each in (person, first))
            message = (
                f"a patient here has the id of one in {other}, but another birth date. If they are "
                "from two servers, give each server's files a folder. If not, remove the older."
            )
            raise InputError.at(file, None, message)


def _joined(
    places: dict[str, str], addresses: set[str], people: Iterable[Person]
) -> dict[str, str]:
    """The server of each address and folder. A folder joins the first that it agrees with."""
    held = {place: dict[str, Person]() for place in sorted({*places.values()})}
    for person in people:
        held[places[person.origin]][person.id] = person
    servers = {address: address for address in addresses}
    open_to_folders = list(addresses) if len(addresses) == 1 else []
    for folder in (place for place in held if place not in addresses):
        own = held[folder]
        server = next((s for s in open_to_folders if not _disagree(own, held[s])), folder)
        open_to_folders += [folder] * (server == folder)
        servers[folder] = server
        held[server].update(own)
    return servers


def _disagree(some: dict[str, Person], others: dict[str, Person]) -> bool:
    return any(person.is_not(others[id]) for id, person in some.items() if id in others)


def _only(servers: set[str]) -> str:
    return next(iter(servers)) if len(servers) == 1 else ""


def _folder(file: str) -> str:
    return re.sub(r"/?[^/]*$", "", file.replace("\\", "/"), count=1) or "."
