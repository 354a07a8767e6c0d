"""The package's own cache, which ``hatch_build.py`` fills while hkgdb installs.

Its files are named for all that they were made from, so one that no longer fits is never opened.
"""

from pathlib import Path

PREPARED = Path(__file__).parents[1] / "prepared"
