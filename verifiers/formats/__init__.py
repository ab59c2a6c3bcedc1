"""One module for each kind of file. Each defines `read(file: Submitted) -> Reading`."""
