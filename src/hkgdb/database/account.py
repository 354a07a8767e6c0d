"""The generated password of the local server, kept in a file that only its owner can read."""

import hashlib
import secrets
from pathlib import Path

import msgspec

from hkgdb.core.errors import StoreError
from hkgdb.core.files import replacing
from hkgdb.core.formats import check_format_version

FORMAT_VERSION = 1
USERNAME = "neo4j"
_HASH_ROUNDS = 1024


class _Versioned(msgspec.Struct):
    format_version: int


class _Account(_Versioned):
    password: str


def read_password(home: Path) -> str:
    """The password of the database in ``home``."""
    path = home / "account.json"
    try:
        content = path.read_bytes()
        found = msgspec.json.decode(content, type=_Versioned).format_version
        check_format_version(f"The database in {home}", found, FORMAT_VERSION)
        return msgspec.json.decode(content, type=_Account).password
    except (FileNotFoundError, msgspec.DecodeError) as error:
        raise StoreError(
            f"{path}, which holds the local database's password, is missing or damaged. Restore "
            f"it, or run 'hkgdb db stop', move {home} away and load your graphs again."
        ) from error


def prepare_account(home: Path) -> None:
    """Set the password before the first start, so that Neo4j's default one is never live."""
    if not (home / "account.json").exists() and not (home / "data" / "databases").exists():
        with replacing(home / "account.json", private=True) as draft:
            draft.write_bytes(msgspec.json.encode(_Account(FORMAT_VERSION, secrets.token_hex(16))))
    credential = _salted_hash(read_password(home))
    # What 'neo4j-admin dbms set-initial-password' writes, without a second JVM to wait for.
    # Neo4j reads it only while it has no user.
    with replacing(home / "data" / "dbms" / "auth.ini", private=True) as draft:
        draft.write_bytes(f"{USERNAME}:{credential}:\n".encode())


def _salted_hash(password: str) -> str:
    salt = secrets.token_bytes(32)
    digest = salt + password.encode()
    for _ in range(_HASH_ROUNDS):
        digest = hashlib.sha256(digest).digest()
    return f"SHA-256,{digest.hex().upper()},{salt.hex().upper()},{_HASH_ROUNDS}"
