"""Rules for what NumPy, SciPy and Python have changed since TensorFlow 1.15. Each file has one."""
