"""Edits that make a pipeline faster, and keep its data."""
