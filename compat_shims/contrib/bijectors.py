"""The bijectors of `tf.contrib.distributions` that TensorFlow Probability has changed or split up."""

from typing import Any

import tensorflow as tf
import tensorflow_probability as tfp

from compat_shims.contrib.tfp_classes import with_tf1_parameters

tfb = tfp.bijectors

Chain = with_tf1_parameters(tfb.Chain, "bijectors validate_args name")
Invert = with_tf1_parameters(tfb.Invert, "bijector validate_args name")
MaskedAutoregressiveFlow = with_tf1_parameters(
    tfb.MaskedAutoregressiveFlow, "shift_and_log_scale_fn is_constant_jacobian validate_args unroll_loop name"
)
Permute = with_tf1_parameters(tfb.Permute, "permutation validate_args name")
RealNVP = with_tf1_parameters(
    tfb.RealNVP, "num_masked shift_and_log_scale_fn is_constant_jacobian validate_args name"
)
Sigmoid = with_tf1_parameters(tfb.Sigmoid, "validate_args name")
Softplus = with_tf1_parameters(tfb.Softplus, "hinge_softness validate_args name")


def AffineScalar(
    shift: Any = None, scale: Any = None, validate_args: bool = False, name: str = "affine_scalar"
) -> Any:
    return _scale_then_shift(None if scale is None else tfb.Scale(scale), shift, validate_args, name)


def AffineLinearOperator(
    shift: Any = None, scale: Any = None, validate_args: bool = False, name: str = "affine_linear_operator"
) -> Any:
    scaling = None if scale is None else tfb.ScaleMatvecLinearOperator(scale)
    return _scale_then_shift(scaling, shift, validate_args, name)


def _scale_then_shift(scaling: Any, shift: Any, validate_args: bool, name: str) -> Any:
    steps = [None if shift is None else tfb.Shift(tf.convert_to_tensor(shift)), scaling]
    return tfb.Chain([step for step in steps if step is not None], validate_args, name=name)
