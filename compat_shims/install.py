"""Importing this module puts every hook in place, once. None of them acts outside a graph scope."""

from compat_shims import internals
from compat_shims.legacy import convolutions, datasets, estimator_package, gin_package, options, seeds
from compat_shims.namespace import imports
from compat_shims.scopes import switches, threads

switches.install()
threads.install()
convolutions.install()
datasets.install()
options.install()
seeds.install()
estimator_package.install()
gin_package.install()
internals.keep_from_autograph("compat_shims.contrib")
imports.install()
