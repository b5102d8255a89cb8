from numpy import *


def describe(values):
    return mat(values).shape, int(alltrue(values < Inf))
