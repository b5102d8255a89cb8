import numpy as np


def batch_iter(data, size):
    data = np.array(data)
    for start in range(0, len(data), size):
        yield data[start:start + size]
