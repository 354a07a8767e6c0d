"""Java programs that the tests run beside hkgdb, fetched by Maven."""

import shutil
import subprocess

from filelock import FileLock

from tests.missing import absent

CLASS_PATH_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"


def needed(program, reason):
    return program or absent(reason)


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def class_path(pom, folder):
    maven = needed(shutil.which("mvn"), "needs Maven and a JDK")
    # Two Mavens can spoil each other's downloads. This folder is above every worker's own.
    with FileLock(folder.parents[1] / "maven.lock"):
        run(maven, "-q", "-B", "-f", pom, CLASS_PATH_GOAL, f"-Dmdep.outputFile={folder / 'jars'}")
    return (folder / "jars").read_text()
