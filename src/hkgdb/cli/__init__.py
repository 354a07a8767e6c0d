"""The command line: thin Typer commands over the Python calls. Only this part prints."""
