"""Gives each flow the best outcome that nothing rules out. `decide.py` is where to begin."""
