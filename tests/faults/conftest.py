"""Real faults: a disk that is full, and a folder that cannot be written."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest


def _mount(*arguments):
    mount = shutil.which("mount")
    if not mount or subprocess.run([mount, *map(str, arguments)], capture_output=True).returncode:
        pytest.skip("needs the right to mount")


def _unmount(folder):
    subprocess.run(["umount", "--lazy", str(folder)], check=True)


class Disk:
    def __init__(self, path):
        self.path = path

    @contextmanager
    def full(self, spare=0):
        """In the block, only ``spare`` bytes are free."""
        filler = self.path / "filler"
        with filler.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(self.path).free - spare)
        try:
            yield
        finally:
            filler.unlink()


@pytest.fixture
def small_disk(tmp_path):
    """``small_disk(megabytes)`` mounts a file system of that size."""
    mounted = []

    def mount(megabytes=16):
        path = tmp_path / f"disk{len(mounted)}"
        path.mkdir()
        _mount("-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", path)
        mounted.append(path)
        return Disk(path)

    yield mount
    for path in mounted:
        _unmount(path)


@pytest.fixture
def read_only():
    """``with read_only(folder):`` nothing under the folder can be written, even by root."""

    @contextmanager
    def locked(folder):
        _mount("--bind", "-o", "ro", folder, folder)
        try:
            yield
        finally:
            _unmount(folder)

    return locked
