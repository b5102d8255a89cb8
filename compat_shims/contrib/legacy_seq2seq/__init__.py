"""`tf.contrib.legacy_seq2seq`: unrolled models, whose sequences are lists with a batch for each step."""
