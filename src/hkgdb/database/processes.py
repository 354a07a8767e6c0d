"""Running local servers, found by their command lines: no pid file can go stale or mislead."""

import locale
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from hkgdb.database.settings import Ports

_HOME, _PORTS = "-Dhkgdb.home", "-Dhkgdb.ports"


@dataclass(frozen=True)
class ServerProcess:
    process: psutil.Process
    home: Path
    ports: Ports

    @property
    def alive(self) -> bool:
        with suppress(psutil.NoSuchProcess):
            return self.process.is_running() and self.process.status() != psutil.STATUS_ZOMBIE
        return False

    @property
    def ours(self) -> bool:
        """Anyone can give a process a server's command line, to be sent its password."""
        with suppress(psutil.Error):
            return self.process.username() == psutil.Process().username()
        return False


def marks(home: Path, ports: Ports) -> list[str]:
    """The Java options by which ``running_servers`` knows a server."""
    return [f"{_HOME}={home}", f"{_PORTS}={ports.bolt},{ports.http}"]


def running_servers() -> list[ServerProcess]:
    """The servers of all workspaces on this machine."""
    servers = []
    for pid in psutil.pids():
        with suppress(psutil.Error, KeyError, ValueError, TypeError):
            process = psutil.Process(pid)
            if process.name().startswith("java"):
                options = dict(word.partition("=")[::2] for word in process.cmdline())
                ports = Ports(*map(int, options[_PORTS].split(",")))
                servers.append(ServerProcess(process, Path(options[_HOME]), ports))
    return servers


def spawn(command: Sequence[str | Path], log: Path) -> psutil.Process:
    """Start a process that outlives this one, and that Ctrl-C in the terminal does not reach."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    with log.open("wb") as output:
        child = subprocess.Popen(
            command,
            cwd=log.parent,
            env=_environment(),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            creationflags=flags,
        )
    process = psutil.Process(child.pid)
    threading.Thread(target=child.wait, daemon=True).start()  # Leaves no zombie in a notebook.
    return process


def _environment() -> dict[str, str]:
    """In the C locale, or one that is not installed, Java cannot open a path with an accent."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J")}
    ours = locale.setlocale(locale.LC_CTYPE)
    return inherited | {"LC_ALL": "C.UTF-8" if ours in ("C", "POSIX") else ours}
