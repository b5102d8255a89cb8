"""Writing source: span edits, the statement tree, imports, and the check of the result."""
