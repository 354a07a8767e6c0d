"""Other processes for the tests, forked from one that has already imported hkgdb.

A new interpreter spends a second or two on imports. Start one only to test what it imports.
"""

import multiprocessing
import os
import pickle
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import cloudpickle
import pytest

from hkgdb.cli.app import main

_APPENDING = os.O_WRONLY | os.O_APPEND | os.O_CREAT


class Forked:
    """``function(*arguments)`` in another process, with this one's folder and variables.

    It has the methods of ``subprocess.Popen``. What it prints is piped, or added to ``log``.
    """

    def __init__(self, function, *arguments, log=None, environment=None):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["tests.warm"])
        readers, writers = zip(*(context.Pipe(duplex=False) for _ in range(2)), strict=True)
        settings = dict(environment or os.environ), writers, log
        self._process = context.Process(target=_run, args=(function, arguments, *settings))
        with pytest.MonkeyPatch.context() as patch:  # The server must find the module to preload.
            patch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
            self._process.start()
        self.pid = self._process.pid
        self.stdout, self.stderr = (
            os.fdopen(os.dup(r.fileno()), encoding="utf-8") for r in readers
        )
        for end in (*readers, *writers):
            end.close()

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self.poll() is not None, f"It still runs after {timeout} s."
        return self.poll()

    def communicate(self):
        with ThreadPoolExecutor() as threads:
            printed = tuple(threads.map(lambda pipe: pipe.read(), (self.stdout, self.stderr)))
        self.wait()
        return printed

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def close(self):
        self.kill()
        self.wait()
        self.stdout.close()
        self.stderr.close()


def _run(function, arguments, environment, pipes, log):
    os.environ.clear()
    os.environ.update(environment)
    for number, (name, pipe) in enumerate(zip(("stdout", "stderr"), pipes, strict=True), 1):
        os.dup2(os.open(log, _APPENDING) if log else pipe.fileno(), number)
        pipe.close()
        setattr(sys, name, os.fdopen(number, "w", buffering=1, encoding="utf-8", closefd=False))
    function(*arguments)


@pytest.fixture
def forked():
    """``forked(function, *arguments)`` is a ``Forked`` that ends with the test.

    The function is a module's own, or ``exec`` with a program and ``{}``.
    """
    started = []

    def fork(function, *arguments, **options):
        started.append(Forked(function, *arguments, **options))
        return started[-1]

    yield fork
    for process in started:
        process.close()


@pytest.fixture
def start(forked):
    """``start(*arguments)`` runs ``hkgdb`` as another process."""
    return lambda *arguments: forked(main, [str(argument) for argument in arguments])


def _run_until(pickled, arguments):
    """The process looks itself, whenever it touches a file, so it cannot miss the moment."""
    condition = pickle.loads(pickled)

    def look(event, _details):
        if event in ("open", "os.rename", "os.remove") and condition():
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(look)
    main(arguments)


@pytest.fixture
def killed(forked):
    """``killed(*arguments, when=condition)`` kills that command as soon as the condition holds."""

    def run(*arguments, when):
        process = forked(_run_until, cloudpickle.dumps(when), [*map(str, arguments)])
        printed = process.communicate()
        assert process.wait() == -signal.SIGKILL, f"it ended first: {printed}"

    return run
