"""Whether the program's own loop runs its model, so that its sessions can become models."""

from collections.abc import Iterable

from migrate_tfdata.analysis.keras import own_keras_package
from migrate_tfdata.analysis.modules import Module, is_estimator
from migrate_tfdata.analysis.summary import TEST_SESSION_METHODS
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import Atom, Method, Session, leaves
from migrate_tfdata.plan.graphs import Cause
from migrate_tfdata.symbols import curated

# Each of these opens a session of its own.
_SESSION_OWNERS = (
    *curated.MONITORED_SESSIONS,
    "contrib.gan.gan_train",
    "contrib.learn.infer",
    "contrib.learn.run",
    "contrib.slim.evaluation",
    "contrib.slim.learning.train",
    "contrib.training.evaluate",
    "contrib.training.train",
    "python.client.session",
    "test.",
    "train.ChiefSessionCreator",
    "train.SessionManager",
    "train.Supervisor",
    "train.WorkerSessionCreator",
)
_OWN_LOOP = "run the model in a loop of your own, in a plain session"


def loaded_with(modules: Iterable[Module]) -> list[Module]:
    """These modules, and all that may be in one process with any of them."""
    return list(dict.fromkeys(member for module in modules for member in module.in_one_process))


def session_owner(modules: list[Module], on_shim: dict[Module, Cause], trace: Trace) -> Cause | None:
    """What else may open a session in one of these modules."""
    for module in modules:
        for api, use in module.tensorflow_uses:
            is_class = api.name in curated.SESSIONS and (not use.is_called or module not in on_shim)
            if is_class or api.name.startswith(_SESSION_OWNERS) or is_estimator(api.name):
                line, column = min(use.positions)
                return Cause(module, line, column + 1, f"`tf.{api.name}` owns the session", _OWN_LOOP)
        has_test_sessions = module.summary.attributes.keys() & TEST_SESSION_METHODS
        calls_model = any(site.frame.module is module for site in trace.model_calls)
        if has_test_sessions or (calls_model and own_keras_package(module)):
            return Cause(module, 1, 1, "a test case or Keras owns the session", _OWN_LOOP)
    return None


def are_all_runs_seen(trace: Trace) -> bool:
    """Whether no session, and no method that makes a run, reaches code that was not followed."""
    escaped = (value for frame in trace.frames for value in frame.escapes.values())
    return not any(_can_make_runs(atom) for value in escaped for atom in leaves(value))


def _can_make_runs(atom: Atom) -> bool:
    if isinstance(atom, Method):
        return atom.name in ("eval", "run") or isinstance(atom.receiver, Session)
    return isinstance(atom, Session)
