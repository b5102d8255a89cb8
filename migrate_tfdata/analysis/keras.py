"""Which Keras a module is written for, as far as the summaries show."""

from compat_shims.provided.keras_calls import BUNDLED, STANDALONE, changes
from migrate_tfdata.analysis.modules import Module, reachable
from migrate_tfdata.analysis.summary import Use
from migrate_tfdata.symbols.curated import names
from migrate_tfdata.symbols.fates import keras_path
from migrate_tfdata.symbols.keras import is_in_tf_keras, keras_name

# A module that calls one of these may be using a model that another module made.
_MODEL_METHODS = names(
    """evaluate_generator fit fit_generator load_weights predict predict_classes predict_generator
    predict_proba save_weights train_on_batch"""
)
_ONLY_IN_KERAS_2 = names("evaluate_generator fit_generator predict_classes predict_generator")


def own_keras_package(module: Module) -> str | None:
    used = (*module.summary.imports, *module.summary.aliased, *(dotted for dotted, _ in module.outside_uses))
    outside = (module.modules.outside_name(module, dotted) or "" for dotted in used if "keras" in dotted)
    packages = {dotted.partition(".")[0] for dotted in outside if keras_path(dotted)}
    return STANDALONE if STANDALONE in packages else BUNDLED if packages else None


def keras_package(module: Module) -> str | None:
    """Its own, or that of a module from which it may take a model."""
    return next(filter(None, map(own_keras_package, [module, *model_sources(module)])), None)


def model_sources(module: Module) -> list[Module]:
    """The TF1 modules whose Keras objects it may use. They must all have one Keras, in one mode."""
    calls_models = module.summary.mentions_any(_MODEL_METHODS)
    if not module.imported or not (calls_models or own_keras_package(module)):
        return []
    imported = reachable([module], lambda one: one.imported)[1:]
    return [one for one in imported if one.dialect.builds_graphs and own_keras_package(one)]


def needs_keras_2(module: Module) -> str | None:
    """A name in the module that Keras 3 lacks. It does not tell TensorFlow 1 from the early releases of 2."""
    if not own_keras_package(module):
        return None
    has_lr = any("lr" in use.keywords for dotted, use in module.outside_uses if keras_path(dotted))
    mentioned = (name for routine in module.summary.routines for name in routine.mentions & _ONLY_IN_KERAS_2)
    return min(mentioned, default="lr" if has_lr else None)


def uses_old_standalone_keras(module: Module) -> bool:
    """Whether it has a name or a keyword of the package `keras` that no release for TensorFlow 2.16 has."""
    uses = [*module.outside_uses, *((dotted, Use()) for dotted in module.summary.imports)]
    return any(
        _is_old(dotted, use)
        for dotted, use in uses
        if dotted.startswith("keras.") and module.modules.outside_name(module, dotted)
    )


def _is_old(dotted: str, use: Use) -> bool:
    name = keras_name(dotted, on_shim=True)
    change = changes(STANDALONE, on_shim=True).get(name or "")
    if change and not use.keywords.isdisjoint([*change.keras_1_keywords, "lr"]):
        return True
    # Keras 3 has names of its own, which tf-keras has nowhere.
    return bool(name) and not is_in_tf_keras(dotted) and not dotted.startswith(("keras.ops.", "keras.src."))
