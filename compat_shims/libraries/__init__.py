"""The names that NumPy, SciPy and Python had beside TensorFlow 1.15, and have lost since."""
