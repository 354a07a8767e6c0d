"""From records' files to ``Records``: a reader per format, and the pipeline that they share."""
