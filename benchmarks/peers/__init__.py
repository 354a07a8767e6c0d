"""Other tools at the jobs of hkgdb. They import nothing of it."""
