"""The things that a run tells the user about a line of code."""

from dataclasses import dataclass
from enum import Enum
from pathlib import Path


class Severity(Enum):
    """The value is the exit status that a finding causes."""

    NOTE = 0
    NEEDS_PERSON = 1
    FAILED = 2


class Code(Enum):
    """E: an error. M: manual work. N: a note. R: a rewrite. T: a trap, which needs a person if not fixed."""

    UNREADABLE_FILE = "E001"
    INVALID_SYNTAX = "E002"
    UNWRITABLE_FILE = "E003"
    TOO_LARGE = "E004"
    INTERNAL_ERROR = "E005"

    FLOW_KEPT = "M101"
    OUTSIDE_PATHS = "M102"
    REMOVED_NAME = "M103"
    UNKNOWN_DIALECT = "M104"
    DATA_WOULD_DIFFER = "M105"
    FILE_KEPT = "M106"
    PYTHON_2 = "M107"
    MEANING_MAY_CHANGE = "M108"

    SESSION_CONFIG_DROPPED = "N201"
    USES_DATA_HELPERS = "N202"
    SCALAR_PRINTING = "N203"
    SHIMMED = "N204"
    META_GRAPH = "N205"
    TF1_PINNED = "N206"
    CAN_BE_FASTER = "N208"
    FAILED_CHECK = "N209"
    NEVER_EXISTED = "N210"

    EAGER_LOOP = "R301"
    PLACEHOLDER = "R302"
    TF2_NAME = "R303"
    SAME_ORDER = "R304"
    NUMPY_2 = "R305"
    QUEUE_TO_DATASET = "R306"
    KERAS_2 = "R307"
    DATASET_ARGUMENT = "R308"
    SHIM_IMPORT = "R309"
    BRIDGE = "R310"
    PARSE_AFTER_BATCH = "R311"
    PYTHON_3 = "R312"
    SAME_SPEED = "R313"

    MODEL_STEP = "R314"
    LOOP_IN_SESSION = "T401"
    SAVE_AND_LOAD = "T402"
    WINDOW_OF_STRUCTURES = "T403"
    GENERATOR_LENGTH = "T404"
    STALE_CHECKPOINT = "T405"

    @property
    def is_trap(self) -> bool:
        return self.value.startswith("T")

    @property
    def severity(self) -> Severity:
        return {"E": Severity.FAILED, "M": Severity.NEEDS_PERSON, "T": Severity.NEEDS_PERSON}.get(
            self.value[0], Severity.NOTE
        )


@dataclass(frozen=True)
class Location:
    """Counted as in a `Finding`, before a notebook's lines are placed in cells."""

    path: Path
    line: int
    column: int


@dataclass(frozen=True)
class Finding:
    """Lines and columns count from 1, in the file as it was before the run."""

    path: Path
    line: int
    column: int
    code: Code
    message: str
    cell: int | None = None
    """In a notebook, the cell that `line` counts in. Cells of every kind count, from 1."""
    cause: Location | None = None
    """The other place that the message names as the cause. Reports link to it."""
