"""Calls of TensorFlow and Keras on edge inputs, in TF1's spelling, for `compare_results.py`."""
