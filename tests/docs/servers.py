"""The tests' own servers, on loopback, which stand for those that pages name."""

import os
import signal
import socket
import subprocess

from tests.cluster_fixtures import running_cluster
from tests.docs.example_files import PUBLIC
from tests.web_server import serving

_ON_LOOPBACK = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"


class Servers(dict):
    """Each starts when an example first needs it."""

    def __init__(self, request, stack):
        self._fixture, self._stack = request.getfixturevalue, stack

    def __missing__(self, name):
        self[name] = getattr(self, f"_{name}")()
        return self[name]

    def start_dask(self, line):
        """Run a page's ``dask scheduler`` or ``dask worker`` until the page ends."""
        from distributed import Client

        self._fixture("bucket")  # Workers inherit its settings.
        command = f"{line.partition(' #')[0].rstrip(' &')} {_ON_LOOPBACK}"
        if is_scheduler := line.startswith("dask scheduler"):
            with socket.create_server(("127.0.0.1", 0)) as free:
                port = free.getsockname()[1]
            self["scheduler"], command = f"tcp://127.0.0.1:{port}", f"{command} --port {port}"
        process = subprocess.Popen(["bash", "-c", command], start_new_session=True)
        self._stack.callback(process.wait)
        self._stack.callback(os.killpg, process.pid, signal.SIGKILL)
        with Client(self["scheduler"], timeout=60, set_as_default=False) as client:
            if not is_scheduler:
                client.wait_for_workers(1, timeout=60)

    def _neo4j(self):
        return self._fixture("local_server").start()

    def public_data(self):
        return self._fixture("shared_data")

    def _mirror(self):
        data = self.public_data()
        files = {f"/{name}": (data / place / name).read_bytes() for name, place in PUBLIC.items()}
        return self._stack.enter_context(serving(files))[0]

    def _bucket(self):
        return self._fixture("bucket")

    def _scheduler(self):
        """For a page that starts none."""
        folder = self._fixture("tmp_path_factory").mktemp("cluster")
        cluster = running_cluster(folder, settings=self._fixture("s3_settings"))
        return self._stack.enter_context(cluster).address
