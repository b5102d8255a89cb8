"""Plain TensorFlow 2 helpers that yield the data that TensorFlow 1.15 yielded.

None of them needs a session or a graph, and each says when a program can do without it.
"""

# ruff: noqa: F403
from compat_shims.data.feeds import *
from compat_shims.data.fetches import *
from compat_shims.data.numpy1 import *
from compat_shims.data.operations import *
from compat_shims.data.readers import *
from compat_shims.data.shuffles import *
from compat_shims.data.stages import *
from compat_shims.data.tables import *
from compat_shims.data.tracing import *
