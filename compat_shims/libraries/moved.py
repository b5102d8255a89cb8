"""Where each lost name is now. The codemod writes the new names; `python -m compat_shims` binds the old."""


def _moved(old_home: str, new_home: str, names: str) -> dict[str, str]:
    """Each of the `names` is `old=new`, or one name that has stayed the same."""
    pairs = (name.partition("=") for name in names.split())
    return {f"{old_home}.{old}": f"{new_home}.{new or old}" for old, _, new in pairs}


_OLD_LIB_MODULES = """arraypad arraysetops function_base histograms index_tricks nanfunctions polynomial
    shape_base twodim_base type_check ufunclike utils"""

MOVED = {
    **_moved("numpy", "builtins", "alen=len bool complex float int long=int object str unicode=str"),
    **_moved(
        "numpy",
        "numpy",
        """Inf=inf Infinity=inf NAN=nan NaN=nan PINF=inf alltrue=all bool8=bool_ bytes0=bytes_
        cfloat=complex128 clongfloat=clongdouble complex_=complex128 cumproduct=cumprod float_=float64
        infty=inf int0=intp longcomplex=clongdouble longfloat=longdouble mat=asmatrix object0=object_
        product=prod round_=round singlecomplex=complex64 sometrue=any str0=str_ string_=bytes_
        typeDict=sctypeDict uint0=uintp unicode_=str_ void0=void""",
    ),
    **_moved(
        "numpy",
        "numpy.exceptions",
        "AxisError ComplexWarning ModuleDeprecationWarning TooHardError VisibleDeprecationWarning",
    ),
    **_moved(
        "numpy",
        "compat_shims.data.numpy_removed",
        "NINF NZERO PZERO asfarray asscalar cast=casts fromstring in1d msort trapz",
    ),
    **_moved("numpy", "numpy.char", "compare_chararrays"),
    **_moved("numpy", "numpy.lib.npyio", "DataSource"),
    **_moved("numpy", "numpy.rec", "format_parser"),
    **{f"numpy.{name}": name for name in ("math", "sys", "warnings")},
    "numpy.issubclass_": "builtins.issubclass",
    "numpy.loads": "pickle.loads",
    "numpy.safe_eval": "ast.literal_eval",
    **{f"numpy.lib.{name}": "numpy" for name in _OLD_LIB_MODULES.split()},
    **_moved(
        "numpy.lib.npyio",
        "numpy",
        "fromregex genfromtxt load loadtxt packbits save savetxt savez savez_compressed unpackbits",
    ),
    **_moved("numpy.lib.stride_tricks", "numpy", "broadcast_arrays broadcast_to"),
    "scipy.misc": "compat_shims.scipy_misc",
    **_moved("scipy.misc", "scipy.special", "comb factorial factorial2 factorialk logsumexp"),
    "scipy.misc.pade": "scipy.interpolate.pade",
    "scipy.misc.pilutil": "compat_shims.scipy_misc",
    "scipy.ndimage.imread": "compat_shims.scipy_misc.imread",
    **_moved("scipy", "numpy.emath", "arccos arcsin arctanh log log10 log2 logn power sqrt"),
    **_moved("scipy", "numpy.fft", "ifft"),
    **_moved("scipy", "numpy.random", "rand randn"),
    **_moved("scipy.integrate", "scipy.integrate", "cumtrapz=cumulative_trapezoid trapz=trapezoid"),
    **_moved("scipy.linalg", "numpy", "kron tri tril triu"),
    "scipy.linalg.pinv2": "scipy.linalg.pinv",
    **_moved(
        "scipy.signal",
        "scipy.signal.windows",
        """barthann bartlett blackman blackmanharris bohman boxcar chebwin cosine exponential flattop gaussian
        general_gaussian hamming hann hanning=hann kaiser nuttall parzen triang tukey""",
    ),
    **_moved(
        "collections",
        "collections.abc",
        """Callable Collection Container Generator Hashable ItemsView Iterable Iterator KeysView Mapping
        MutableMapping MutableSequence MutableSet Reversible Sequence Set Sized ValuesView""",
    ),
    **_moved("base64", "base64", "decodestring=decodebytes encodestring=encodebytes"),
    "time.clock": "time.perf_counter",
}

# `numpy.lib` and `scipy` also offered nearly all that `numpy` does. Only these names are their own.
OWN_NAMES = {
    "numpy.lib": frozenset(
        """Arrayterator NumpyVersion add_docstring add_newdoc array_utils format introspect mixins npyio
        recfunctions scimath stride_tricks test user_array""".split()  # noqa: SIM905
    ),
    "scipy": frozenset(
        """LowLevelCallable cluster constants datasets differentiate fft fftpack integrate interpolate io
        linalg misc ndimage odr optimize show_config signal sparse spatial special stats test
        version""".split()  # noqa: SIM905
    ),
}
