"""A graph model that an eager loop calls step by step.

passes    taking the elements of an eager dataset, in any scope
groups    the placeholders that stand for one element
feeders   what stands for a TF1 iterator: input groups and initializers
needs     which of those a run depends on
feeds     from fed values to checked arrays
plans     a run that is prepared once and made many times
model     `Model` and its steps
"""
