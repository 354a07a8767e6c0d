"""The examples that tests cannot run as written: why, and what is checked instead."""

import re
import shlex
import shutil
import subprocess
import tomllib
from importlib.util import find_spec
from pathlib import Path

import yaml

from tests.docs.pages import ROOT
from tests.docs.syntax import parse, unknown_words


def extras_and_files_exist(line):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for extras in re.findall(r"\[([\w,]+)\]", line):
        assert set(extras.split(",")) <= set(project["optional-dependencies"])
    for file in re.findall(r"-r (\S+)", line):
        assert (ROOT / file).exists()
    for call in re.findall(r"&& hkgdb ([^&]+)", line):
        parse(shlex.split(call, comments=True))


def files_exist(line):
    for file in re.findall(r"(?<!\S)(?:tests|scripts|docs|\.ci)/[\w./]+", line):
        assert (ROOT / file).exists()


def module_has_the_options(line):
    module, *arguments = shlex.split(line, comments=True)[2:]
    found = find_spec(module)
    assert found, module
    source = Path(found.origin)
    files = source.parent.rglob("*.py") if found.submodule_search_locations else [source]
    code = "".join(file.read_text("utf-8") for file in files)
    assert [word for word in arguments if word.startswith("--") and word not in code] == []


def compose_file_has_the_service(line):
    words = shlex.split(line, comments=True)
    file = ROOT / words[words.index("-f") + 1]
    services = yaml.safe_load(file.read_text("utf-8"))["services"]
    if "run" in words or "up" in words:
        assert set(words) & set(services) or "--profile" in words
    if "hkgdb" in words:
        parse(words[words.index("hkgdb") + 1 :])
    if program := shutil.which("docker-compose"):
        secrets = dict.fromkeys(
            re.findall(r"\$\{(\w+):\?", file.read_text("utf-8")), "example-only"
        )
        subprocess.run([program, "-f", file, "config", "-q"], env=secrets, check=True)


def names_exist(line):
    assert not (line.startswith("hkgdb ") and unknown_words(line))


def options_parse(line):
    parse(shlex.split(line, comments=True)[1:])


# A command that matches the pattern is not run.
NOT_RUN = [
    (
        r"\b(pip|pipx|tool) install\b",
        "needs an index; .ci/release installs",
        extras_and_files_exist,
    ),
    (r"\bpytest\b|^\.ci/", "runs these tests", files_exist),
    (r"^python scripts/", "rewrites files of the checkout", files_exist),
    (r"^python -m (benchmarks|fuzz)\b", "takes minutes", module_has_the_options),
    (r"tls://|--tls-|^export DASK_", "needs certificates; tests/cluster makes some", names_exist),
    (r"^export AWS_", "the tests' own S3 server has its settings", names_exist),
    (r"^docker compose ", "needs a Docker engine", compose_file_has_the_service),
    (r"^hkgdb --install-completion", "edits ~/.bashrc; tests/release runs it", names_exist),
    (r"^hkgdb db stop\b", "would stop the tests' server; .ci/release runs it", options_parse),
    (r"^hkgdb .*\bsigir\b", "tests/cohorts/taxonomy runs it on the public files", options_parse),
]

# On a page that shows no output, a command is run with the pattern replaced, so that it ends soon.
SMALLER = [
    (r"^(hkgdb cohort simulate)(.*?)( --patients \d+|$)", r"\1 --patients 200\2"),
    (r"^(hkgdb simulate .*--records) \d{5,}", r"\1 5000"),
    (r"^(hkgdb simulate .*--patients) \d{4,}", r"\1 500"),
    (r"--diseases 60 --symptoms 150", "--diseases 8 --symptoms 12"),
    (r"(columbia.xlsx --out study|--out simulated_study)$", r"\1 --model noisy_or"),
]

# An example is run with the pattern replaced. Names in braces are servers of the tests' own.
ADAPTED = [
    (r"^hkgdb fetch (?=\w)", "hkgdb fetch --mirror {mirror} ", "publishers are out of reach"),
    (r"NEO4J_URI=\S+", "NEO4J_URI={neo4j.uri}", "stands for the user's own server"),
    (r"NEO4J_USERNAME=\S+", "NEO4J_USERNAME={neo4j.username}", "the same"),
    (r"NEO4J_PASSWORD=\S+", "NEO4J_PASSWORD={neo4j.password}", "the same"),
    (r"NEO4J_DATABASE=\S+", "NEO4J_DATABASE={neo4j.database}", "the same"),
    (r"tcp://[\w.-]+:8786", "{scheduler}", "the same"),
    (r"s3://[\w.-]+", "{bucket.url}", "the same"),
]
