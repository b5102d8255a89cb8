"""The printer. `program.py` turns a plan into edits, and `module.py` turns a module's edits into its text."""
