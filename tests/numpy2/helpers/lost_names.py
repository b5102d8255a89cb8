"""Run by `python -m compat_shims`, this finds the names as they were."""

import collections
import time

import numpy as np
import scipy.misc
from numpy import *
from numpy.lib.arraypad import pad
from scipy import ndimage, signal
from scipy.misc import comb, imresize

print(pad([1], 1, "edge"), np.lib.pad([2], 1, "edge"), np.float(1), np.NINF, mat([1]).shape, product([2, 3]))
print(np.fromstring(b"ab", np.uint8), np.fromstring("1 2", sep=" "), np.cast["int32"]([1.5]), np.math.floor(1.5))
print(np.in1d([[1, 2]], [2]), np.trapz([1, 2]), np.asfarray([1]), np.msort([2, 1]), np.asscalar(np.ones(1)))
print(imresize(np.eye(2), (1, 1)), comb(4, 2), scipy.misc.bytescale(np.arange(3)), scipy.pi > 3)
print(signal.hann(3), callable(ndimage.imread), isinstance([], collections.Iterable), time.clock() >= 0)
print(hasattr(np, "no_such_name"), hasattr(scipy.misc, "no_such_name"), float is type(1.0))
