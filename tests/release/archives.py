"""What the wheel and the source archive hold. ``.ci/release`` runs it: archives.py CHECKOUT DIST"""

import subprocess
import sys
import tarfile
import tomllib
import zipfile
from email import message_from_bytes
from pathlib import Path

ONTOLOGIES, PREPARED = "hkgdb_ontologies/", "hkgdb/prepared/"  # What the build adds.


def tracked(checkout, *options):
    listing = ["git", "-C", checkout, "ls-files", "-z", *options]
    return set(subprocess.check_output(listing, text=True).split("\0")[:-1])


def check_wheel(path, checkout):
    project = tomllib.loads((checkout / "pyproject.toml").read_text("utf-8"))["project"]
    name, version, *tags = path.stem.split("-")
    info = f"{name}-{version}.dist-info/"
    with zipfile.ZipFile(path) as wheel:
        files = set(wheel.namelist())
        metadata = message_from_bytes(wheel.read(info + "METADATA"))
        assert b"hkgdb = hkgdb.cli.app:main" in wheel.read(info + "entry_points.txt")
    sources = tracked(checkout, "--cached", "--others", "--exclude-standard", "src")
    expected = {file.removeprefix("src/") for file in sources if (checkout / file).exists()}
    packaged = {file for file in files if not file.startswith((info, ONTOLOGIES, PREPARED))}
    assert packaged == expected, packaged ^ expected
    assert {"hkgdb/py.typed", info + "licenses/LICENSE", info + "licenses/NOTICE"} <= files
    assert ONTOLOGIES + "hp.obo" in files
    prepared = {file.split("/")[2] for file in files if file.startswith(PREPARED)}
    assert prepared >= {"hkgdb-kernels", "vocabulary"}, prepared
    assert tags == ["py3", "none", "any"]
    assert metadata["License-Expression"] == project["license"]
    assert metadata["Requires-Python"] == project["requires-python"]
    assert metadata["Description-Content-Type"] == "text/markdown"
    assert path.stat().st_size < 40_000_000


def check_source_archive(path):
    """A checkout may hold patients' files, so only named folders go in."""
    with tarfile.open(path) as archive:
        tops = {Path(member).parts[1] for member in archive.getnames()}
    documents = {"CHANGELOG.md", "LICENSE", "NOTICE", "README.md"}
    building = {"pyproject.toml", "hatch_build.py", "PKG-INFO", ".gitignore"}
    assert tops == {"src", *building, *documents}, tops


if __name__ == "__main__":
    checkout, dist = map(Path, sys.argv[1:])
    (wheel,), (archive,) = dist.glob("*.whl"), dist.glob("*.tar.gz")
    check_wheel(wheel, checkout)
    check_source_archive(archive)
    sys.stdout.write(f"{wheel.name} holds src/ and what the build adds, and nothing else.\n")
