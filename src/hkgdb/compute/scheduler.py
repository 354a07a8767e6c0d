"""A connection to a dask.distributed scheduler, whose failures are put in the user's terms."""

import ipaddress
import logging
import socket
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import dask
import distributed
import psutil
from distributed.comm.addressing import get_address_host, parse_address

from hkgdb.compute.pickling import Pickled, deliver, result_of, run_task
from hkgdb.core.errors import ClusterError, listing

CONNECT_SECONDS = 5
WORKERLESS_SECONDS = 60
_POLL_SECONDS = 1
_PRIVATE_SCHEMES = ("tls", "wss", "inproc")
_LOST = (CancelledError, OSError, distributed.client.ClosedClientError)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Scheduler:
    address: str
    client: distributed.Client

    def slots(self) -> int:
        """How many tasks the workers can run at once."""
        return max(1, sum(self.workers().values()))

    def workers(self) -> dict[str, int]:
        """The threads of each worker, by its address."""
        with self._failures():
            return self.client.nthreads()

    def ask(self, question: Callable[[], Any]) -> dict[str, Any]:
        """Each worker's answer, or its error. A worker that is lost meanwhile is left out."""
        with self._failures():
            answers = self.client.run(question, on_error="return")
        return {worker: said for worker, said in answers.items() if not isinstance(said, OSError)}

    def submitter(self, function: Callable[[Any], Any]) -> Callable[[Any], "Pending"]:
        """A call that starts ``function`` on a task. The function itself is sent once."""
        shared = self._submit(deliver, Pickled.of(function))
        return lambda task: Pending(self, self._submit(run_task, shared, Pickled.of(task)))

    def gather(self, future: "distributed.Future[Pickled]") -> Pickled:
        """Dask runs a lost worker's tasks again, and would wait for ever if no worker is left."""
        while True:
            with self._failures(), suppress(TimeoutError):
                return future.result(_POLL_SECONDS)
            self.wait_for_a_worker(unless=future.done)

    def wait_for_a_worker(self, unless: Callable[[], bool] = lambda: False) -> None:
        if self.workers():
            return
        _log.info("Waiting for a worker to join %s.", self.address)
        deadline = time.monotonic() + WORKERLESS_SECONDS
        while not self.workers() and not unless():
            if time.monotonic() > deadline:
                raise ClusterError(
                    f"The cluster at {self.address} has had no worker for {WORKERLESS_SECONDS} s. "
                    f"Start one with: dask worker {self.address}"
                )
            time.sleep(0.1)

    def _submit(
        self, function: Callable[..., Pickled], *arguments: object
    ) -> "distributed.Future[Pickled]":
        with self._failures():
            return self.client.submit(function, *arguments, pure=False)

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except distributed.KilledWorker as error:
            raise ClusterError(
                "Each worker that tried one of the tasks died, most likely for lack of memory. "
                "Give the workers more memory or fewer threads, and run the command again."
            ) from error
        except _LOST as error:
            raise ClusterError(
                f"The connection to the scheduler at {self.address} was lost. "
                "Start it, and run the command again."
            ) from error


@dataclass(frozen=True)
class Pending:
    """A task on the cluster."""

    scheduler: Scheduler
    future: "distributed.Future[Pickled]"

    def result(self) -> Any:
        return result_of(self.scheduler.gather(self.future))

    def cancel(self) -> None:
        self.future.release()


@contextmanager
def connected(address: str) -> Iterator[Scheduler]:
    """The scheduler, once it has a worker and all its workers can be trusted with the job."""
    check_private(address)
    # Tasks carry their data on purpose: the scheduler can then hand them to another worker.
    quiet = dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
    with quiet, _client(address) as client:
        scheduler = Scheduler(address, client)
        scheduler.wait_for_a_worker()
        for worker in scheduler.workers():
            check_private(worker)
        _check_versions(scheduler)
        yield scheduler


def check_private(address: str) -> None:
    """Refuse to send patient data to another machine in the clear, unless Dask is told to."""
    try:
        if parse_address(address)[0] in _PRIVATE_SCHEMES or _is_here(get_address_host(address)):
            return
    except (ValueError, OSError) as error:
        raise ClusterError(
            f"{address!r} is not the address of a scheduler ({error}). "
            "Give one such as tcp://127.0.0.1:8786 or tls://HOST:8786."
        ) from error
    if dask.config.get("distributed.comm.require-encryption", None) is not False:
        raise ClusterError(
            f"{address} is another machine, and patient data would go there unencrypted. Use "
            "tls://, or set DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION=False if the network "
            "protects it."
        )


def _is_here(host: str) -> bool:
    own = {place.address for places in psutil.net_if_addrs().values() for place in places}
    found = {str(info[4][0]) for info in socket.getaddrinfo(host, None)}
    return all(ip in own or ipaddress.ip_address(ip).is_loopback for ip in found)


def _client(address: str) -> distributed.Client:
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, TypeError, RuntimeError) as error:
        cause = str(error) or error.__cause__
        raise ClusterError(
            f"No Dask scheduler answers at {address} ({cause}). Check the address, and for "
            "tls:// the certificates in Dask's configuration."
        ) from error


def _check_versions(scheduler: Scheduler) -> None:
    def versions() -> str:  # Nested, so that it is pickled whole for a worker without hkgdb.
        found = find_spec("hkgdb") and import_module("hkgdb").__version__
        return f"hkgdb {found} on Python {sys.version_info.major}.{sys.version_info.minor}"

    answers = scheduler.ask(versions)
    if others := [worker for worker, theirs in answers.items() if theirs != versions()]:
        raise ClusterError(
            f"These workers lack {versions()}: {listing(others)}. "
            "Install the same versions on the whole cluster."
        )
