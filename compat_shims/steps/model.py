"""`Model`, and the steps that a loop calls."""

import contextlib
import functools
import sys
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import tensorflow as tf

from compat_shims import internals, usage
from compat_shims.scopes import state
from compat_shims.scopes.decorators import Scope
from compat_shims.steps.feeders import Positions
from compat_shims.steps.groups import InputGroup
from compat_shims.steps.passes import Batches
from compat_shims.steps.plans import Plan, plan_key, take

_v1 = tf.compat.v1
_NO_BATCH: Any = object()


class Model(_v1.Session):  # type: ignore[misc,name-defined]
    """The variables of a TF1 graph, and the steps that run it. It stands in for a session anywhere.

    With `default=True` it is the default session until it is closed, as an `InteractiveSession` is.
    Call the model's own code instead once that runs eagerly.
    """

    def __init__(
        self, target: str = "", graph: tf.Graph | None = None, config: Any = None, *, default: bool = False
    ) -> None:
        usage.record("Model", sys._getframe(1))
        self.positions = Positions()
        self._plans: dict[Hashable, Plan] = {}
        self._as_default: contextlib.ExitStack | None = None
        if default:
            config = config or _v1.ConfigProto(gpu_options=_v1.GPUOptions(allow_growth=True))
            config.graph_options.place_pruned_graph = True
        with Scope(graph_scope=True):
            super().__init__(target, graph, config)
            if default:
                self._as_default = contextlib.ExitStack()
                for sessions in state.session_stacks():
                    sessions.append(self)
                    self._as_default.callback(sessions.remove, self)
                if graph is not None:
                    self._as_default.enter_context(graph.as_default())

    def close(self) -> None:
        super().close()
        self.positions = Positions()
        if self._as_default:
            with Scope(graph_scope=True):
                self._as_default.close()

    def initialize(self, feed_dict: Any = None) -> None:
        """Give the global variables their initial values."""
        if variables := self.graph.get_collection(_v1.GraphKeys.GLOBAL_VARIABLES):
            self.run([variable.initializer for variable in variables], feed_dict)

    def step(self, fetches: Any = None, *, updates: Any = None, feeds: Iterable[Any] = ()) -> "Step":
        """Return a function that runs `fetches` and `updates` together, and returns the values of `fetches`.

        It takes a batch for each input group that it needs, and then a value for each of `feeds`.
        """
        if isinstance(feeds, str) or tf.is_tensor(feeds):
            raise TypeError(f"feeds must be a list, with one entry for each fed value, not {feeds!r}")
        plan = self._plan(fetches, updates, tuple(feeds))
        if plan.unfed:
            raise ValueError(
                f"This step needs placeholders that are not in its feeds: {', '.join(plan.unfed)}"
            )
        return Step(self, plan)

    def run(
        self,
        fetches: Any,
        feed_dict: Any = None,
        options: Any = None,
        run_metadata: Any = None,
        *,
        batch: Any = _NO_BATCH,
    ) -> Any:
        """Do what `Session.run` does. `batch` feeds the input group that the fetches need, if any."""
        if fetches is None:
            raise TypeError("Fetch argument None has invalid type <class 'NoneType'>")
        self.check_open()
        feed_dict = feed_dict or {}
        plan = self._plan(fetches, None, tuple(feed_dict))
        tracing = (options, run_metadata) if options or run_metadata else ()
        return plan.run(self, _assigned(plan.groups, batch), list(feed_dict.values()), *tracing)

    def make_callable(self, fetches: Any, feed_list: Any = None, accept_options: bool = False) -> Any:
        if feed_list is not None:
            return super().make_callable(fetches, feed_list, accept_options)
        self._plan(fetches, None, ())
        return functools.partial(self.run, fetches, None)

    def _make_callable_from_options(self, callable_options: Any) -> Callable[..., Any]:
        """Keras runs its graphs by this."""
        fetches, targets, feeds = (
            callable_options.fetch,
            callable_options.target,
            tuple(callable_options.feed),
        )
        plan = self._plan(list(fetches), list(targets), feeds)
        if not plan.uses_feeders:
            return super()._make_callable_from_options(callable_options)  # type: ignore[no-any-return]
        options = callable_options.run_options

        def call(*values: Any, run_metadata: Any = None) -> Any:
            return plan.run(self, {}, values, *((options, run_metadata) if run_metadata else ()))

        return call

    def check_open(self) -> None:
        if internals.is_closed(self):
            raise RuntimeError("Attempted to use a closed Session.")

    def _plan(self, fetches: Any, updates: Any, feeds: tuple[Any, ...]) -> Plan:
        key = plan_key((fetches, updates, feeds))
        if key not in self._plans:
            self._plans[key] = Plan(self.graph, fetches, updates, feeds)
        return self._plans[key]


def _assigned(groups: list[InputGroup], batch: Any) -> dict[InputGroup, Any]:
    """Return the batches that the argument of `Model.run` stands for."""
    if isinstance(batch, Bundle):
        return batch.batches
    if batch is _NO_BATCH:
        return {}
    open_groups = [group for group in groups if group.feeder is None] or groups
    if len(open_groups) > 1:
        raise ValueError(f"These fetches need {len(open_groups)} batches. Make a step for them.")
    return dict.fromkeys(open_groups, batch)


@dataclass
class Bundle:
    """The batches of one call of a step that needs none, or several."""

    batches: dict[InputGroup, Any]


class Step:
    """One run of a model: `step(*batches, *fed_values)`. Left out, a `Feeder`'s batches are taken from it."""

    def __init__(self, model: Model, plan: Plan) -> None:
        self._model, self._plan = model, plan

    def __call__(self, *arguments: Any) -> Any:
        self._model.check_open()
        count = len(arguments) - len(self._plan.feeds)
        return self._plan.run(self._model, self._batches_in(arguments, count), arguments[count:])

    def _batches_in(self, arguments: Sequence[Any], count: int) -> dict[InputGroup, Any]:
        groups = self._plan.groups
        if count == 1 and isinstance(arguments[0], Bundle):
            return arguments[0].batches
        if count != len(groups):
            groups = [group for group in groups if group.feeder is None]
        if count != len(groups):
            raise TypeError(
                f"This step takes {len(self._plan.groups)} batches and {len(self._plan.feeds)} fed values, "
                f"but it got {len(arguments)} arguments."
            )
        return dict(zip(groups, arguments, strict=False))

    def batches(self) -> Batches:
        """Return an iterator over the step's first argument, from where the model is in each `Feeder`."""
        model, groups = self._model, self._plan.groups
        feeders = {group: group.feeder for group in groups if group.feeder}
        if len(feeders) < len(groups):
            raise TypeError("This step reads inputs that have no Feeder. Loop over batches(dataset) instead.")
        if any(feeder.handle is not None for feeder in feeders.values()):
            raise TypeError("A fed handle chooses this step's data. Call the step without a batch.")
        if self._plan.restarts_its_data:
            # Only the call knows which pass its batches come from.
            feeders = {}
        if len(feeders) == 1:
            [feeder] = feeders.values()
            return Batches(lambda: model.positions.take(feeder), feeder.element_spec)
        specs = tuple(group.element_spec for group in feeders)
        return Batches(lambda: Bundle(take(model.positions, feeders)), specs)
