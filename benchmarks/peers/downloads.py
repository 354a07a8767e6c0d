"""Downloading and hashing files with the standard library."""

import hashlib
from pathlib import Path
from typing import Any
from urllib.request import urlretrieve


def fetch(mirror: str, files: str, out: str) -> dict[str, Any]:
    paths = [Path(urlretrieve(f"{mirror}/{name}", Path(out, name))[0]) for name in files.split()]
    return {"sha256": [hashlib.sha256(path.read_bytes()).hexdigest() for path in paths]}
