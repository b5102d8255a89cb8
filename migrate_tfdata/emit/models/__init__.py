"""The code for a model that stays a graph: its steps, its inputs, and the eager scopes beside it."""
