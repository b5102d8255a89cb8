"""Code that names nothing from TF1, but whose values behave differently in TF2."""
