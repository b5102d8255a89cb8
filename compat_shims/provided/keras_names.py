"""The modules and second names of Keras 2.2.5 that tf-keras lacks, with the names that it has for them."""

_MODULES = {
    "backend": "common tensorflow_backend",
    "layers": """advanced_activations convolutional convolutional_recurrent core cudnn_recurrent embeddings
        local merge noise normalization pooling recurrent wrappers""",
    "utils": "data_utils generic_utils layer_utils np_utils vis_utils",
}
_OPTIMIZERS = ("Adadelta", "Adagrad", "Adam", "Adamax", "Nadam", "RMSprop", "SGD")
SECOND_NAMES = {
    "constraints.maxnorm": "constraints.max_norm",
    "constraints.nonneg": "constraints.non_neg",
    "constraints.unitnorm": "constraints.unit_norm",
    "initializers.one": "initializers.Ones",
    "initializers.zero": "initializers.Zeros",
    "layers.Deconv2D": "layers.Conv2DTranspose",
    "layers.Deconvolution2D": "layers.Conv2DTranspose",
    "objectives": "losses",
    **{f"optimizers.{name.lower()}": f"optimizers.{name}" for name in _OPTIMIZERS},
}
STANDALONE_NAMES = {
    **SECOND_NAMES,
    **{f"{home}.{module}": home for home, modules in _MODULES.items() for module in modules.split()},
    **dict.fromkeys(["engine", "engine.base_layer", "engine.input_layer", "engine.topology"], "layers"),
    **dict.fromkeys(["engine.saving", "engine.sequential", "engine.training"], "models"),
    "engine.Model": "Model",
}
