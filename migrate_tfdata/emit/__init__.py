"""The printer, which is the only part that writes the code for a flow graph.

`program.py` turns a plan into edits, with `nodes/` and `models/`.
`module.py` turns a module's edits into its new text, with `statements/` and then `finishing/`.
"""
