"""Load a TF1 checkpoint into a model that was ported to Keras or `tf.Module`.

loading     `load_tf1_checkpoint`, which checks everything first and then assigns
saved       the checkpoint, and what its names tell
cells       its LSTM cells, in the layout of Keras
weights     the variables of the ported model
pairing     which name belongs to which of those variables
optimizers  what each optimizer keeps, and where
training    which slots and which step count belong to an optimizer
"""
