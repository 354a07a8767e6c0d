"""``python -m hkgdb`` is the ``hkgdb`` command."""

from hkgdb.cli.app import main

if __name__ == "__main__":
    main()
