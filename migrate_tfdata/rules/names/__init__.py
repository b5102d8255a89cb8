"""Rewrites of single TF1 names and calls, wherever they stand."""
