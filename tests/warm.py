"""What the process that ``tests.processes`` forks from imports, once."""

import gc
from importlib import import_module
from pkgutil import walk_packages

import hkgdb

OURS = [module.name for module in walk_packages(hkgdb.__path__, "hkgdb.")]
DASK = ["distributed.cli.dask_scheduler", "distributed.cli.dask_worker"]

gc.disable()
for name in [*OURS, *DASK, "tests.processes"]:
    if name != "hkgdb.__main__":
        import_module(name)
gc.freeze()
gc.set_threshold(100_000, 50, 100)
gc.enable()
