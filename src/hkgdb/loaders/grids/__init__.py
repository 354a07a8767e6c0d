"""File formats that hold rows of cells. ``loaders.tables`` gives the cells their meaning."""
