"""A real Dask scheduler and two worker processes, on loopback."""

import json
import os
import time
from contextlib import chdir, contextmanager
from importlib import import_module
from pathlib import Path

import pytest

from tests.processes import Forked


def count_tasks(dask_scheduler):
    changes = dask_scheduler.transition_log
    return sum(c.key.startswith("run_task") and c.finish == "memory" for c in changes)


def arm_to_die(after, marker):
    """What a worker runs: the first worker to finish ``after`` more tasks is killed in the next.

    It dies with that task done but not reported, so the task's effects happen twice.
    """
    import itertools

    import psutil

    from hkgdb.compute.pickling import Pickled

    made, pack = itertools.count(), Pickled.of.__func__

    def pack_or_die(cls, value):
        if next(made) >= after and Path(marker).exists():
            try:
                Path(marker).rename(f"{marker}.taken")
            except FileNotFoundError:
                return pack(cls, value)
            psutil.Process().kill()
        return pack(cls, value)

    Pickled.of = classmethod(pack_or_die)


class Cluster:
    def __init__(self, folder, settings=None, protocol="tcp"):
        self.folder, self.protocol, self.processes = folder, protocol, []
        # Workers get an empty workspace, as they would on other machines.
        self.environment = {**os.environ, **(settings or {}), "HKGDB_HOME": str(folder / "home")}
        self.environment["DASK_DISTRIBUTED__ADMIN__LOW_LEVEL_LOG_LENGTH"] = "1000000"  # To count.
        self.environment["DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED"] = "False"
        self.log = folder / "log"

    def start(self, workers=2):
        import distributed

        found = self.folder / "scheduler.json"
        self.scheduler = self._start(
            "scheduler", "--port=0", f"--protocol={self.protocol}", f"--scheduler-file={found}"
        )
        while not (found.exists() and found.read_text().endswith("}")):
            assert self.scheduler.poll() is None, self.log.read_text()
            time.sleep(0.05)
        self.address = json.loads(found.read_text())["address"]
        self.client = distributed.Client(self.address, set_as_default=False)
        for _ in range(workers):
            self.add_worker()
        if workers:
            self.client.wait_for_workers(workers, timeout=120)

    def add_worker(self):
        scratch = f"--local-directory={self.folder}"
        return self._start("worker", self.address, "--nthreads=1", "--no-nanny", scratch)

    def tasks_run(self):
        """How many of hkgdb's tasks the workers have finished so far."""
        return self.client.run_on_scheduler(count_tasks)

    @contextmanager
    def losing_a_worker(self, after=0):
        """One worker is killed in the block, as it ends its task number ``after`` (from 0)."""
        marker = self.folder / "doomed"
        before = set(self.client.nthreads())
        self.client.run(arm_to_die, after, str(marker))
        marker.touch()
        try:
            yield
        finally:
            killed = not marker.exists()
            marker.unlink(missing_ok=True)
            if killed:
                lost = before - set(self.client.nthreads())
                self.add_worker()
                self.client.wait_for_workers(2, timeout=120)
        assert killed, "the job was too short for a worker to be killed"
        assert len(lost) == 1

    def stop(self):
        if hasattr(self, "client"):
            self.client.close()
        for process in self.processes:
            process.close()

    def _start(self, program, *arguments):
        options = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        with chdir(self.folder):
            process = Forked(
                run_dask, program, *arguments, *options, log=self.log, environment=self.environment
            )
        self.processes.append(process)
        return process


def run_dask(program, *arguments):
    """``dask scheduler`` or ``dask worker``, in a process that has imported Dask before."""
    import dask

    dask.config.refresh()
    import_module(f"distributed.cli.dask_{program}").main(arguments)


@contextmanager
def running_cluster(folder, workers=2, **options):
    cluster = Cluster(folder, **options)
    try:
        cluster.start(workers)
        yield cluster
    finally:
        cluster.stop()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running
