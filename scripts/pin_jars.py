"""Rewrite the list of Neo4j's jars and checksums. Needs Maven: python scripts/pin_jars.py"""

import csv
import re
import subprocess
import tempfile
from pathlib import Path

from hkgdb.core.provenance import SourceFile
from hkgdb.database.jars import BROWSER_VERSION, PINNED, SERVER_VERSION

POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>hkgdb</groupId><artifactId>server</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId><artifactId>neo4j</artifactId>
      <version>{SERVER_VERSION}</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId>
      <version>{BROWSER_VERSION}</version>
    </dependency>
  </dependencies>
</project>"""
LISTED = re.compile(
    r"^ +([^:]+):([^:]+):jar:(?:[^:]+:)?([^:]+):(?:compile|runtime):(.+?\.jar)", re.M
)


def resolve() -> str:
    """Maven's list of the jars that the server needs to run, in class path order."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM)
        options = ["includeScope=runtime", "outputAbsoluteArtifactFilename", "outputFile=list"]
        command = ["mvn", "-q", "-B", "dependency:list", *(f"-D{option}" for option in options)]
        subprocess.run(command, cwd=folder, check=True)
        return Path(folder, "list").read_text()


def pin(listing: str) -> None:
    with PINNED.open("w", newline="") as file:
        table = csv.writer(file, delimiter="\t", lineterminator="\n")
        table.writerow(["group", "artifact", "version", "file", "size", "sha256"])
        for *coordinates, path in LISTED.findall(listing):
            jar = SourceFile.of(Path(path))
            table.writerow([*coordinates, jar.name, Path(path).stat().st_size, jar.sha256])


if __name__ == "__main__":
    pin(resolve())
