"""Building Lucene's peer. It needs Maven, and a JDK of 21 or later in JAVA_HOME or on the path."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

VERSION = "10.3.1"
FLAGS = (
    "-Xmx4g",
    "-XX:+UseParallelGC",
    "--enable-native-access=ALL-UNNAMED",
    "--add-modules=jdk.incubator.vector",
)
SOURCE = Path(__file__).with_name("peers") / "LucenePeer.java"


@cache
def lucene_program(folder: Path) -> list[object] | None:
    """The command that runs the peer, compiled into ``folder``. None without the tools."""
    jdk = Path(os.environ["JAVA_HOME"], "bin") if "JAVA_HOME" in os.environ else None
    maven, java, javac = (
        shutil.which("mvn"),
        *(shutil.which(t, path=jdk) for t in ("java", "javac")),
    )
    if not (maven and java and javac):
        return None
    options = f"-Dartifact=org.apache.lucene:lucene-core:{VERSION}", f"-DoutputDirectory={folder}"
    subprocess.run([maven, "-q", "-B", "dependency:copy", *options], check=True)
    jar = folder / f"lucene-core-{VERSION}.jar"
    subprocess.run([javac, "-cp", jar, "-d", folder, SOURCE], check=True)
    return [java, *FLAGS, "-cp", f"{jar}{os.pathsep}{folder}", SOURCE.stem]
