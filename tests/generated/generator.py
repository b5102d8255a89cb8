"""Small TF1 programs that end, and that print the same on every run."""

import hashlib
import re
from random import Random
from typing import NamedTuple

from fetches import build_step
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from iterators import build_input
from layouts import lay_out
from loops import build_loops
from sketch import Sketch
from sources import choose_stream

MODEL_SHARE = 0.33
VARIABLE = re.compile(r"tf\.(Variable|get_variable|layers\.dense)\(")


class Program(NamedTuple):
    files: dict[str, str]

    @property
    def has_model(self) -> bool:
        return any(VARIABLE.search(text) for text in self.files.values())

    @property
    def name(self) -> str:
        """It follows from the text, so a cached output cannot be taken for another program's."""
        return hashlib.sha256(repr(sorted(self.files.items())).encode()).hexdigest()[:8]


def write_program(random: Random, model_share: float) -> Program:
    sketch = Sketch(random)
    has_model = sketch.chance(model_share)
    if has_model:
        sketch.iterator_kind = sketch.weighted(
            one_shot=24, initializable=26, structure=18, handle=12, queue=20
        )
    else:
        sketch.iterator_kind = sketch.weighted(
            one_shot=36, initializable=32, structure=11, handle=7, queue=14
        )
    sketch.session_form = sketch.weighted(
        assigned=16,
        owned=16 if has_model else 5,
        interactive=6,
        as_default=3,
        monitored=8,
        several=6,
        own_graph=7,
        **{"with": 52},
    )
    sketch.is_ordered = has_model or not sketch.chance(0.08)
    if sketch.chance(0.15):
        sketch.setup.append(f"tf.set_random_seed({sketch.between(1, 99)})")
    stream = choose_stream(sketch)
    reading = build_input(sketch, stream)
    step = build_step(sketch, stream, reading, has_model=has_model)
    return Program(lay_out(sketch, build_loops(sketch, stream, reading, step)))


def programs(model_share: float) -> st.SearchStrategy[Program]:
    # Hypothesis favours extreme integers and constants from the project's source. That would skew the
    # feature rates and change the programs whenever the codemod changes, so it draws only a seed's bits.
    bits = st.lists(st.booleans(), min_size=48, max_size=48)
    return bits.map(lambda drawn: write_program(Random(bytes(drawn)), model_share))


def draw_programs(count: int, seed_value: int, model_share: float = MODEL_SHARE) -> list[Program]:
    drawn: dict[str, Program] = {}

    @seed(seed_value)
    @settings(
        max_examples=2 * count + 10,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(programs(model_share))
    def collect(program: Program) -> None:
        drawn.setdefault(program.name, program)

    collect()
    return list(drawn.values())[:count]
