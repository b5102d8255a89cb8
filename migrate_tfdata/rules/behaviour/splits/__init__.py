"""Find the ops whose graph seed alone decides which elements are taken, and not only their order.

TensorFlow 1.15 seeded such an op with the number of ops built before it, which no rewrite can keep. So a
held-out set would silently become another one. Training on a shuffled stream is no such case.
"""
