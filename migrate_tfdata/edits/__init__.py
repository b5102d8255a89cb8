"""Edits to a module's text, as data. Rules and the printer collect them in a `Draft`."""
