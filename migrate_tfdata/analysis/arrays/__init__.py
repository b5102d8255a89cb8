"""The model of NumPy: the dtype and rank that NumPy 1 gave each value that can be followed."""
