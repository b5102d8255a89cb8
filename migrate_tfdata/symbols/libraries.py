"""Names that NumPy, SciPy and Python had beside TensorFlow 1.15, and have lost since."""

import sys
from functools import cache
from typing import NamedTuple

from compat_shims.libraries.moved import MOVED, OWN_NAMES
from migrate_tfdata.symbols.curated import names


def _advice(home: str, advice: dict[str, str]) -> dict[str, str]:
    return {name: text for group, text in advice.items() for name in names(group, f"{home}.")}


# What to do about the names that nothing stands in for.
_MISSING = {
    **_advice(
        "numpy",
        {
            "fv ipmt irr mirr nper npv pmt ppmt pv rate lib.financial": "use the numpy-financial package",
            """ALLOW_THREADS BUFSIZE CLIP ERR_CALL ERR_DEFAULT ERR_IGNORE ERR_LOG ERR_PRINT ERR_RAISE ERR_WARN
            MAXDIMS MAY_SHARE_BOUNDS MAY_SHARE_EXACT RAISE WRAP""": "write out its value",
            "MachAr": "use `np.finfo`",
            "RankWarning": "use `np.exceptions.RankWarning`",
            "byte_bounds": "use `np.lib.array_utils.byte_bounds`",
            "compat": "use Python's own `str`, `int` and `os.fspath`",
            "core.umath_tests": "use `np.einsum` or `np.matmul`",
            "deprecate deprecate_with_doc": "use `warnings.warn`",
            "disp": "use `print`",
            "dual": "use `np.linalg` and `np.fft`",
            "fastCopyAndTranspose": "use `array.T.copy()`",
            "find_common_type": "use `np.result_type`",
            "geterrobj seterrobj": "use `np.errstate`",
            "issctype issubsctype": "use `np.issubdtype`",
            "lookfor source who": "use the `inspect` module",
            "mafromtxt ndfromtxt recfromcsv recfromtxt": "use `np.genfromtxt`",
            "maximum_sctype sctypes sctypeNA typeNA": "list the dtypes that you need",
            "nbytes obj2sctype sctype2char": "ask `np.dtype(...)` for its `itemsize`, `type` or `char`",
            "set_numeric_ops set_string_function": "use a subclass of `np.ndarray`, or `np.set_printoptions`",
            "testing.raises testing.run_module_suite": "use pytest",
        },
    ),
    **_advice(
        "scipy",
        {
            "misc.ascent misc.electrocardiogram misc.face": "use `scipy.datasets`",
            "misc.central_diff_weights misc.derivative": "use `scipy.differentiate`",
            "misc.doccer misc.info misc.source misc.who": "use the `inspect` module",
            "integrate.quadrature integrate.romberg": "use `scipy.integrate.quad`",
            "integrate.simps": "use `scipy.integrate.simpson`, which differs for an even count",
            "interpolate.spline interpolate.splmake interpolate.spleval": "use `make_interp_spline`",
            "signal.cwt signal.daub signal.morlet signal.qmf signal.ricker": "use the PyWavelets package",
            "signal.bspline signal.cubic signal.quadratic": "use `scipy.interpolate.BSpline`",
            "signal.impulse2 signal.lsim2 signal.step2": "use the function without the 2",
            "signal.slepian": "use `scipy.signal.windows.dpss`",
            "spatial.distance.matching": "use `hamming`",
            "spatial.distance.wminkowski": "use `minkowski`, with the weights raised to the power `p`",
            "special.lpmn special.lpn": "use `assoc_legendre_p_all` or `legendre_p_all`",
            "special.sph_harm": "use `sph_harm_y`, whose arguments come in another order",
            "stats.binom_test": "use `scipy.stats.binomtest(...).pvalue`",
            "stats.find_repeats stats.itemfreq": "use `np.unique` with `return_counts=True`",
        },
    ),
    "cgi.escape": "use `html.escape` with `quote=False`",
    "fractions.gcd": "use `math.gcd`, which takes only integers and is never negative",
    "inspect.formatargspec": "use `str(inspect.signature(function))`",
    "inspect.getargspec": "use `inspect.getfullargspec`, which has more fields and calls `keywords` `varkw`",
    **_advice("platform", {"dist linux_distribution": "use the distro package"}),
}
# Only the newest Pythons lack these. The code is taken to run on the one that migrates it.
_LATELY_REMOVED = {"imghdr": "use Pillow's `Image.open(file).format`", "imp": "use `importlib`"}
_PACKAGES = tuple({f"{name.partition('.')[0]}." for name in (*MOVED, *_MISSING)})
_HELPERS = (
    "compat_shims.install.",
    "compat_shims.scipy_misc.",
    *names("by_value. narrow_lists. numpy_removed. uneven_array. widen_scalar.", "compat_shims.data."),
    "compat_shims.data.tf_record_iterator.",
)
_PRIVATE = "copy what it did into your own code"


class LostName(NamedTuple):
    name: str
    """The start of the dotted name that was asked about."""
    replacement: str | None
    """What the whole dotted name is now."""
    advice: str = ""


def is_library_helper(dotted: str) -> bool:
    """Whether this name of `compat_shims` builds no op, and so says nothing of TensorFlow."""
    return f"{dotted}.".startswith(_HELPERS)


@cache
def lost_name(dotted: str) -> LostName | None:
    package = dotted.partition(".")[0]
    if package in _LATELY_REMOVED and package not in sys.stdlib_module_names:
        return LostName(package, None, _LATELY_REMOVED[package])
    if not dotted.startswith(_PACKAGES):
        return None
    parts = dotted.split(".")
    for length in range(len(parts), 1, -1):
        name = ".".join(parts[:length])
        if name in _MISSING:
            return LostName(name, None, _MISSING[name])
        if new := MOVED.get(name) or _in_numpy(parts[:length]):
            replacement = ".".join([new, *parts[length:]])
            if new == "numpy" and replacement.startswith("numpy._"):
                return LostName(".".join(parts[: length + 1]), None, _PRIVATE)
            # `np.lib.function_base.trapz` was `np.trapz`, which is lost too.
            further = lost_name(replacement) if replacement.startswith("numpy.") else None
            if further:
                return further._replace(name=".".join(parts[: length + 1]) if new == "numpy" else name)
            return LostName(name, replacement)
    return None


def _in_numpy(parts: list[str]) -> str | None:
    """Other modules offered NumPy's names too."""
    home, name = ".".join(parts[:-1]), f"numpy.{parts[-1]}"
    if home in OWN_NAMES:
        is_own = parts[-1] in OWN_NAMES[home] or parts[-1].startswith(("_", "*"))
        return None if is_own else name
    is_lost = name in MOVED or name in _MISSING
    return name if is_lost and f"{home}.".startswith(("numpy.core.", "numpy.matlib.")) else None
