"""CSV and workbooks: finding the table in a file, checking it, and computing from it."""
