"""Mistakes that people make right after migrating. Each is fixed if the intent is plain, or reported."""
