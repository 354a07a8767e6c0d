"""What the process that ``tests.processes`` forks from imports, once."""

import gc
import importlib
import pkgutil

import hkgdb.api

for module in pkgutil.walk_packages(hkgdb.api.__path__, "hkgdb.api."):
    importlib.import_module(module.name)
for name in ("tests.processes", "distributed.cli.dask_scheduler", "distributed.cli.dask_worker"):
    importlib.import_module(name)
gc.freeze()
