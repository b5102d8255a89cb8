"""Compare what the programs make of their elements, before any model has a part in it.

Each value that the old side fetched is looked for on the new side, and so is what it gave to its model in a
run that the model's course does not vouch for. One that is missing is a difference if the new side has
another in its place. Otherwise it is a doubt, since NumPy and traced functions cannot be seen into.
"""

from migrate_tfdata.verify.compare.arrays import Tolerance
from migrate_tfdata.verify.compare.steps import Step, Value, place
from migrate_tfdata.verify.outcome import Difference

_SUMMARIES = {
    "fetched": "a value computed from the data differs",
    "fed": "a fed value differs",
    "input": "the model's input differs",
    "target": "the model's target differs",
    "given": "what the model is given differs",
}
_MOST_AWAITED = 64


class ValueComparison:
    """Without `confirmed_runs` the model was not followed, so eager tensors have to stand for its inputs."""

    def __init__(self, tolerance: Tolerance, confirmed_runs: set[int] | None, is_trained_alike: bool) -> None:
        self._tolerance = tolerance
        self._confirmed_runs, self._is_trained_alike = confirmed_runs, is_trained_alike
        self.count = 0
        self.has_fetched_data = False
        # What could not be compared, in words.
        self.doubts: dict[str, None] = {}
        # Fetched values that the new side has not computed so far.
        self.awaited: list[Value] = []

    def is_confirmed(self, value: Value) -> bool:
        is_fitted = value.has("trains") and self._is_trained_alike
        return is_fitted or value.event.get("run") in (self._confirmed_runs or ())

    def compare(self, old: Step, new: Step) -> Difference | None:
        self.awaited = [value for value in self.awaited if not self._tolerance.among(value.array, new.known)]
        if difference := _flattened(old, new):
            return difference
        if (old.overflowed or new.overflowed) and not self._is_trained_alike:
            self.doubts["some values of a step that has too many"] = None
        self.has_fetched_data |= any(value.has("data") for value in old.having("fetched"))
        for value in old.having(*_SUMMARIES):
            if self._is_in(value, new.having(value.role)):
                self.count += 1
            elif other := (self._fetched if value.role == "fetched" else self._model_input)(value, old, new):
                return self._difference(value, other, old, new)
        if self._parts_read(old) != (theirs := self._parts_read(new)) and set(self._parts_read(old)) == set(
            theirs
        ):
            where = place(new.takes[0].event["at"])
            self._doubt(
                f"whether the tuple taken at {where} is unpacked rightly: its parts are read in another order"
            )
        return None if old.takes else self._compare_in_turn(old, new)

    def _doubt(self, text: str) -> None:
        self.doubts[text] = None

    def _is_in(self, value: Value, others: list[Value]) -> bool:
        return self._tolerance.among(value.array, [other.array for other in others])

    def _unknown(self, values: list[Value], old: Step) -> list[Value]:
        return [value for value in values if not self._tolerance.among(value.array, old.known)]

    def _difference(self, value: Value, other: Value, old: Step, new: Step) -> Difference:
        old_text, new_text = self._tolerance.describe_both(value.array, other.array)
        return Difference(
            _SUMMARIES[value.role], old.observed(old_text, value), new.observed(new_text, other)
        )

    def _model_input(self, value: Value, old: Step, new: Step) -> Value | None:
        """Return what the new side has in place of the value, if that is a difference."""
        if self.is_confirmed(value):
            return None
        # Keras casts what it is given.
        same = (
            self._tolerance.same_numbers
            if value.role == "given" or new.has("keras")
            else self._tolerance.same
        )
        is_known = any(same(value.array, array) for array in new.known)
        spare = []
        if not is_known or value.role in ("input", "target"):
            spare = [
                other for other in new.having(value.role) if not self._is_in(other, old.having(value.role))
            ]
        if not is_known:
            leaves = [Value({"role": "given", "at": None, "value": leaf.encoded}) for leaf in new.leaves]
            given = new.having("given") or (leaves if new.has("keras") else [])
            spare += [other for other in given if not self._is_in(other, old.having(*_SUMMARIES))]
            spare += self._unknown(new.having("held"), old) if self._confirmed_runs is None else []
        if not _is_partial(old, new) and (other := _same_shape(value, spare)):
            return other
        if is_known:
            self.count += 1
        elif value.array.shape and (value.has("data") or old.model_runs or value.role == "given"):
            self._doubt(
                f"what the model is given at {place(value.event['at'])}, which the new side does not show"
            )
        return None

    def _fetched(self, value: Value, old: Step, new: Step) -> Value | None:
        is_known, where = self._tolerance.among(value.array, new.known), place(value.event["at"])
        spare = [other for other in new.having("fetched") if not self._is_in(other, old.having("fetched"))]
        spare = [
            other for other in spare if not other.has("total") and other.has("data") == value.has("data")
        ]
        if not _is_partial(old, new) and (other := self._in_place_of(value, spare, old, new, is_known)):
            return other
        self.count += is_known
        # What a generator fetches for Keras counts as Keras is given it.
        if not value.has("data") or old.having("given"):
            return None
        if not is_known and not (_is_partial(old, new) or new.has("keras")):
            self.awaited += [value] * (len(self.awaited) < _MOST_AWAITED)
        elif not is_known:
            self._doubt(f"the value that the old side fetches at {where}, which the new side does not show")
        elif self._unknown(spare, old):
            self._doubt(f"what the new side computes from the value that the old side fetches at {where}")
        elif not (new.values or new.runs_model or new.has("keras") or new.has("traced")):
            self._doubt(f"whether the new side uses each element that the old side fetches at {where}")
        return None

    def _in_place_of(
        self, value: Value, spare: list[Value], old: Step, new: Step, is_known: bool
    ) -> Value | None:
        if not value.has("data"):
            return None if is_known else _same_shape(value, spare)
        spare = [other for other in spare if not self._is_in(other, self.awaited)]
        computed = self._unknown(spare, old)
        if is_known:
            other_parts = [other for other in spare if self._tolerance.among(other.array, old.leaves)]
            if unused := [other for other in other_parts if not self._is_in(other, old.values)]:
                return unused[0]
            # The new side had the right value, and then went on to change it. A test on it is no change.
            return _same_shape(
                value, [other for other in computed if other.array.kind in (value.array.kind, "float")]
            )
        # A test on the data decides a branch, and is no result.
        held = [
            other
            for other in new.having("held")
            if (other.array.kind == "bool") == (value.array.kind == "bool")
        ]
        held = self._unknown([other for other in held if not other.has("total")], old)
        return (
            _same_shape(value, computed)
            or _same_shape(value, spare)
            or next(iter(computed), None)
            or _same_shape(value, held[::-1])
        )

    def _parts_read(self, step: Step) -> list[str]:
        """A tuple that is unpacked the wrong way round looks like one that is used in another order."""
        leaves = step.takes[0].leaves if len(step.takes) == 1 else {}
        parts = [(path, leaf) for path, leaf in leaves.items() if path[1:-1].isdigit()]
        fetched = (value.array for value in step.having("fetched"))
        return list(
            dict.fromkeys(
                path for array in fetched for path, leaf in parts if self._tolerance.same(leaf, array)
            )
        )

    def _compare_in_turn(self, old: Step, new: Step) -> Difference | None:
        """A program that takes no elements is one long step, in which the order counts too."""
        for role in "fetched", "input", "target":
            before, after = old.having(role), new.having(role)
            for value, other in zip(before, after, strict=True) if len(before) == len(after) else ():
                is_alike = (value.array.dtype, value.array.shape) == (other.array.dtype, other.array.shape)
                is_same = self.is_confirmed(value) or self._tolerance.same(value.array, other.array)
                if is_alike and not is_same and (role != "fetched" or self._unknown([other], old)):
                    return self._difference(value, other, old, new)
        return None


def _is_partial(old: Step, new: Step) -> bool:
    return old.overflowed or new.overflowed or new.has("hidden")


def _same_shape(value: Value, others: list[Value]) -> Value | None:
    fitting = [other for other in others if other.array.shape == value.array.shape]
    return min(fitting, key=lambda other: other.array.dtype != value.array.dtype, default=None)


def _flattened(old: Step, new: Step) -> Difference | None:
    flattened = [value for value in new.values if value.has("flattened")]
    if not flattened or not old.having("fetched") or any(value.has("flattened") for value in old.values):
        return None
    return Difference(
        "a sparse or ragged value becomes a plain array",
        old.observed("its parts"),
        new.observed(flattened[0].array.describe(), flattened[0]),
        cause="as_numpy_iterator() does this; iterate over the dataset and call compat_shims.data.to_numpy",
    )
