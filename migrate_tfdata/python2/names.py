"""The names that Python 3 lost, each with what takes its place."""

from typing import NamedTuple

# fissix has no fixer for some names, which need only another spelling.
RESPELL = "respell"


class Change(NamedTuple):
    """`fixer` is the fixer of fissix that makes the change, or `RESPELL`, or None where it takes a person."""

    advice: str
    fixer: str | None = None
    replacement: str = ""


class Sign(NamedTuple):
    """A piece of code that only Python 2 can run."""

    line: int
    column: int
    subject: str
    change: Change


def _use(replacement: str, fixer: str | None = None) -> Change:
    return Change(f"use `{replacement}`", fixer, replacement)


BUILTINS = {
    "StandardError": _use("Exception", "standarderror"),
    "basestring": _use("str", "basestring"),
    "long": _use("int", "long"),
    "raw_input": _use("input", "raw_input"),
    "unichr": _use("chr", "unicode"),
    "unicode": _use("str", "unicode"),
    "xrange": _use("range", "xrange"),
}
# Unless they are called, these are more likely to be variables that someone forgot to set.
CALLED_BUILTINS = {
    "apply": _use("function(*arguments)", "apply"),
    "buffer": _use("memoryview", "buffer"),
    "cmp": _use("(a > b) - (a < b)"),
    "execfile": _use("exec(open(name).read())", "execfile"),
    "file": _use("open", RESPELL),
    "intern": _use("sys.intern", "intern"),
    "reduce": _use("functools.reduce", "reduce"),
    "reload": _use("importlib.reload", "reload"),
}
# The few libraries whose `import *` brings in one of those.
STAR_PROVIDERS = {
    "cmp": {"filecmp"},
    "intern": {"sys"},
    "reduce": {"functools"},
    "reload": {"imp", "importlib"},
}
KNOWN_LIBRARIES = frozenset("PIL cv2 keras matplotlib numpy pylab scipy sklearn tensorflow".split())  # noqa: SIM905

_RENAMED_MODULES = {
    "BaseHTTPServer": "http.server",
    "ConfigParser": "configparser",
    "Cookie": "http.cookies",
    "HTMLParser": "html.parser",
    "Queue": "queue",
    "SimpleHTTPServer": "http.server",
    "SimpleXMLRPCServer": "xmlrpc.server",
    "SocketServer": "socketserver",
    "StringIO": "io",
    "Tkinter": "tkinter",
    "__builtin__": "builtins",
    "cPickle": "pickle",
    "cStringIO": "io",
    "commands": "subprocess",
    "cookielib": "http.cookiejar",
    "copy_reg": "copyreg",
    "htmlentitydefs": "html.entities",
    "httplib": "http.client",
    "thread": "_thread",
    "tkFileDialog": "tkinter.filedialog",
    "tkFont": "tkinter.font",
    "tkMessageBox": "tkinter.messagebox",
    "ttk": "tkinter.ttk",
    "urlparse": "urllib.parse",
    "xmlrpclib": "xmlrpc.client",
}
MODULES = {
    **{old: _use(new, "imports") for old, new in _RENAMED_MODULES.items()},
    "UserDict": _use("collections.UserDict"),
    "anydbm": _use("dbm"),
    "exceptions": Change("use the built-in exceptions"),
    "md5": _use("hashlib.md5"),
    "sets": _use("set"),
    "urllib2": _use("urllib.request", "urllib"),
}

_URL_REQUESTS = ("URLopener", "FancyURLopener", "pathname2url", "url2pathname", "urlopen", "urlretrieve")
_URL_PARSERS = ("quote", "quote_plus", "unquote", "unquote_plus", "urlencode")
_TYPES = {"Boolean": "bool", "Dict": "dict", "Float": "float", "Int": "int", "List": "list", "Long": "int"}
_TYPES |= {"Tuple": "tuple", "Unicode": "str"}
MEMBERS = {
    **{f"itertools.i{name}": _use(name, "itertools") for name in ("filter", "map", "zip")},
    **{
        f"itertools.i{name}": _use(f"itertools.{name}", "itertools")
        for name in ("filterfalse", "zip_longest")
    },
    **{
        f"string.{name}": _use(f"string.ascii_{name}", RESPELL)
        for name in ("letters", "lowercase", "uppercase")
    },
    **{
        f"string.{name}": _use(f"str.{name}")
        for name in ("find", "lower", "maketrans", "replace", "split", "strip")
    },
    **{f"types.{old}Type": _use(new, "types") for old, new in _TYPES.items()},
    **{f"urllib.{name}": _use(f"urllib.request.{name}", "urllib") for name in _URL_REQUESTS},
    **{f"urllib.{name}": _use(f"urllib.parse.{name}", "urllib") for name in _URL_PARSERS},
    "os.getcwdu": _use("os.getcwd", "getcwdu"),
    "string.atof": _use("float", RESPELL),
    "string.atoi": _use("int", RESPELL),
    "string.join": _use("separator.join(words)"),
    "sys.maxint": _use("sys.maxsize", "renames"),
    "sys.setdefaultencoding": Change("delete the call, since text is Unicode now"),
    "types.StringType": _use("str"),
}

METHODS = {
    **{
        prefix + view: _use(f".{view}()", "dict")
        for prefix in ("iter", "view")
        for view in ("items", "keys", "values")
    },
    "has_key": _use("key in mapping", "has_key"),
    "xreadlines": Change("loop over the file itself", "xreadlines"),
}
BYTE_CODECS = frozenset(["base64", "hex", "string-escape", "string_escape", "zlib"])
