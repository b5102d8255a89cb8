"""Edits that add, remove or move whole statements. Only this folder uses libcst."""
