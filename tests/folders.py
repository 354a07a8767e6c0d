def contents(folder):
    """The bytes of each file, by its name. A folder within is an error."""
    return {path.name: path.read_bytes() for path in folder.iterdir()}
