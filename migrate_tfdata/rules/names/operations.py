"""Ops whose TF2 namesake computes something else, or that TF2 dropped."""

import ast

from migrate_tfdata.analysis.modules import Dialect
from migrate_tfdata.analysis.tensorflow.tensors import common_type
from migrate_tfdata.analysis.values import UNKNOWN, Const, Container, Effect, Tensor, atoms, exact_items, only
from migrate_tfdata.edits.spans import Edit, operand
from migrate_tfdata.rules.names.reference import NOT_CONSTANT, Reference, rule
from migrate_tfdata.symbols.curated import NAMED_CASTS

_CAST_TYPES = {"double": "float64", "float": "float32"}


@rule(" ".join(NAMED_CASTS))
def cast(reference: Reference) -> list[Edit]:
    dtype = reference.name.removeprefix("to_")
    function, dtype = reference.spell("cast"), reference.spell(_CAST_TYPES.get(dtype, dtype))
    if reference.read.call is None:
        is_argument = isinstance(reference.draft.syntax.parents[reference.read.node], (ast.Call, ast.keyword))
        converter = f"lambda x: {function}(x, {dtype})"
        return reference.spelled(converter if is_argument else f"({converter})")
    name = (", name=", reference.given["name"]) if "name" in reference.given else ()
    return reference.replaced(f"{function}(", reference.given["x"], f", {dtype}", *name, ")")


@rule("div")
def divide(reference: Reference) -> list[Edit]:
    """It floors integers and divides floats."""
    if not reference.has_unknown_arguments:
        operands = (reference.value("x"), reference.value("y"))
        dtype = next(filter(None, (common_type(value)[0] for value in operands)), "")
        if dtype.startswith(("int", "uint")):
            return reference.renamed("math.floordiv")
        has_float = any(isinstance(getattr(only(value, Const), "value", 0), float) for value in operands)
        if (dtype.startswith("float") or has_float) and atoms(operands[0] + operands[1], Tensor):
            return reference.renamed("divide")
    return reference.kept()


@rule("where")
def where(reference: Reference) -> list[Edit]:
    """In TF1 a vector of conditions picks rows, and in TF2 columns."""
    if reference.has_unknown_arguments:
        return reference.kept()
    if "x" not in reference.given:
        return reference.renamed("where")
    condition, chosen = reference.given["condition"], [reference.given["x"], reference.given["y"]]
    ranks = [common_type(reference.value(parameter))[1] for parameter in ("condition", "x", "y")]
    is_same = ranks[0] not in (None, -1, 1) or 1 in ranks[1:] or 0 in ranks[1:]
    tested = _tested_elementwise(condition)
    is_same |= tested is not None and ast.dump(tested) in map(ast.dump, chosen)
    return reference.renamed("where") if is_same else reference.kept()


def _tested_elementwise(condition: ast.expr) -> ast.expr | None:
    """The tensor whose shape a condition has."""
    if isinstance(condition, ast.Compare):
        return condition.left
    if isinstance(condition, ast.Call) and isinstance(condition.func, ast.Attribute) and condition.args:
        is_test = condition.func.attr.startswith(("equal", "greater", "is_", "less", "not_equal"))
        return condition.args[0] if is_test else None
    return None


@rule("nn.dropout")
def dropout(reference: Reference) -> list[Edit]:
    if reference.has_unknown_arguments or reference.given.keys() >= {"keep_prob", "rate"}:
        return reference.kept()
    edits = reference.mapped_to("nn.dropout", {"keep_prob": "rate"})
    if edits is None or "keep_prob" not in reference.given:
        return reference.kept() if edits is None else edits
    rest = reference.listed(noise_shape="noise_shape", seed="seed", name="name")
    rate = (", rate=1 - ", *operand(reference.given["keep_prob"]))
    return reference.replaced(
        f"{reference.spell('nn.dropout')}(",
        reference.given["x"],
        *rate,
        *([", ", *rest] if rest else []),
        ")",
    )


@rule("strings.split")
def split(reference: Reference) -> list[Edit]:
    """TF1 gives a sparse tensor unless asked for a ragged one."""
    if (
        getattr(reference.draft.syntax.parents.get(reference.read.call or reference.read.node), "attr", "")
        == "to_sparse"
    ):
        return reference.renamed("strings.split")
    result_type = (
        NOT_CONSTANT if reference.has_unknown_arguments else reference.constant("result_type", "SparseTensor")
    )
    is_vector = result_type is not NOT_CONSTANT and (
        isinstance(reference.given.get("input"), ast.List) or common_type(reference.value("input"))[1] == 1
    )
    edits = (
        reference.mapped_to("strings.split", {"result_type": None})
        if is_vector or result_type == "RaggedTensor"
        else None
    )
    if edits is None:
        return reference.kept()
    return edits + (
        reference.replaced(reference.call, ".to_sparse()") if result_type == "SparseTensor" else []
    )


@rule("image.per_image_standardization")
def standardize(reference: Reference) -> list[Edit]:
    """TensorFlow 1.15 converts the result back to the image's own type."""
    if not reference.has_unknown_arguments and common_type(reference.value("image"))[0] == "float32":
        return reference.renamed(reference.name)
    return reference.spelled(reference.helper("per_image_standardization"))


@rule("nn.embedding_lookup")
def embedding_lookup(reference: Reference) -> list[Edit]:
    """Ids went round the parts of a table in turn, and in TF2 fill one part after another."""
    if reference.has_unknown_arguments:
        return reference.kept()
    is_whole = reference.value("params") != UNKNOWN and not atoms(reference.value("params"), Container)
    is_same = is_whole or reference.constant("partition_strategy") == "div"
    edits = reference.mapped_to("nn.embedding_lookup", {"partition_strategy": None}) if is_same else None
    return reference.kept() if edits is None else edits


@rule("image.ResizeMethod")
def resize_method(reference: Reference) -> list[Edit]:
    """compat.v1's resize takes TF2's names for the methods too."""
    return reference.kept() if reference.draft.needs_shim else reference.renamed(reference.name)


@rule("py_func")
def python_function(reference: Reference) -> list[Edit]:
    """TF2 hands the function the dataset's own memory, where TF1 handed it a copy."""
    call = reference.read.call
    run = reference.trace.python_calls.get(call) if call else None
    # Called eagerly, numpy_function also passes scalars as arrays.
    is_eager = any((call, Effect) in frame.allocations for frame in reference.trace.frames)
    if run and not run.may_write and not is_eager and (edits := reference.mapped_to("numpy_function")):
        return edits
    return reference.spelled(reference.helper("numpy_function_on_copies"))


@rule("while_loop")
def while_loop(reference: Reference) -> list[Edit]:
    """TF1 takes a lone result out of its list."""
    variables = None if reference.has_unknown_arguments else exact_items(reference.value("loop_vars"))
    edits = None if variables is None else reference.mapped_to("while_loop")
    if variables is None or edits is None:
        return reference.kept()
    return edits + (_first_item(reference) if len(variables) == 1 else [])


@rule("cond")
def cond(reference: Reference) -> list[Edit]:
    """TF1 takes a lone result out of its list, though not inside a dataset's function."""
    edits = None if reference.has_unknown_arguments else reference.mapped_to("cond")
    if edits is None:
        return reference.kept()
    results = reference.trace.branch_results.get(reference.call, ())
    lengths = {len(items) if (items := exact_items((atom,))) else 0 for atom in results}
    if 1 in lengths and len(lengths) > 1:
        return reference.kept()
    return edits + (_first_item(reference) if lengths == {1} else [])


def _first_item(reference: Reference) -> list[Edit]:
    return reference.replaced(reference.call, "[0]")


@rule("name_scope variable_scope")
def name_scope(reference: Reference) -> list[Edit]:
    """With no variables, a variable scope only names ops."""
    holder = reference.draft.syntax.parents[reference.call]
    if reference.name == "variable_scope" and not (
        isinstance(holder, ast.withitem) and not holder.optional_vars
    ):
        raise reference.refusal("a variable scope is kept for later use")
    if isinstance(holder, ast.withitem) and holder.optional_vars and _reads_scope(reference, holder):
        raise reference.refusal("it reads the name of a scope, which only a graph makes unique")
    if reference.name == "name_scope" and list(reference.given) == ["name"]:
        return reference.renamed("name_scope")
    names = [
        reference.given[key] for key in ("name", "name_or_scope", "default_name") if key in reference.given
    ]
    names = [name for name in names if ast.unparse(name) != "None"] or names
    either = [part for name in names for part in (" or ", *operand(name))][1:]
    return reference.replaced(f"{reference.spell('name_scope')}(", *either, ")")


def _reads_scope(reference: Reference, item: ast.withitem) -> bool:
    """Other than to name an op."""
    parents, variable = reference.draft.syntax.parents, ast.unparse(item.optional_vars or item)
    reads = (node for node in ast.walk(parents[item]) if isinstance(node, ast.Name) and node.id == variable)
    uses = (parents[node] for node in reads if isinstance(node.ctx, ast.Load))
    return any(not (isinstance(use, ast.keyword) and use.arg == "name") for use in uses)


@rule("VERSION __version__ version.VERSION executing_eagerly")
def setting(reference: Reference) -> list[Edit]:
    """Showing the version or the mode is harmless, but code that acts on them would act differently."""
    statement = reference.draft.syntax.statement_of(reference.read.node)
    is_shown = isinstance(statement, ast.Expr) and not any(
        isinstance(n, ast.IfExp) for n in ast.walk(statement)
    )
    dialect = reference.draft.module.dialect
    if reference.name == "executing_eagerly":
        changes = dialect.builds_graphs and not reference.trace.is_eager
    else:
        changes = dialect is Dialect.TF1
    if changes and not is_shown:
        raise reference.refusal(f"what it does depends on `tf.{reference.name}`")
    return reference.renamed(
        reference.name.replace("VERSION", "version.VERSION", reference.name == "VERSION")
    )


@rule("Dimension")
def dimension(reference: Reference) -> list[Edit]:
    """TF2 shapes hold plain numbers."""
    if reference.read.call and isinstance(reference.given.get("value"), ast.Constant):
        return reference.replaced(reference.given["value"])
    return reference.kept()


@rule("estimator.ModeKeys contrib.learn.ModeKeys")
def mode_key(reference: Reference) -> list[Edit]:
    mode = {"TRAIN": "train", "EVAL": "eval"}.get(reference.name.rpartition(".")[2], "infer")
    # An f-string's field cannot hold the string's own quote before Python 3.12.
    outer = [
        node
        for node in reference.draft.syntax.ancestors(reference.read.node)
        if isinstance(node, ast.JoinedStr)
    ]
    quote = (
        reference.draft.quote if not outer else "'" if reference.draft.text[outer[0]].endswith('"') else '"'
    )
    return reference.spelled(f"{quote}{mode}{quote}")
