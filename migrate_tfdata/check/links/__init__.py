"""Everything that the new code names is there: variables, TensorFlow's names, parameters and attributes."""
