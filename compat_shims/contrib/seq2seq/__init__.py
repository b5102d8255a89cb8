"""`tf.contrib.seq2seq`.

Projects subclass these classes and read their underscored attributes, so those keep the names of 1.15.
"""
