"""Apache Nutch's commands: the same paths, flags, printed shapes and exit codes, over the same stages."""
