"""A figure label on a sheet."""

from dataclasses import dataclass

from engines.figures.sheets.components import Components
from engines.figures.sheets.geometry import share_inside
from engines.layout.boxes import Mask, Numbers

_MAX_OVERLAP_SHARE = 0.3
_ENCLOSURE_REACH_LINE_HEIGHTS = 3.5


@dataclass(frozen=True, eq=False)
class Label:
    """A figure label on a sheet, such as "FIG. 2A"."""

    candidates: tuple[str, ...]
    """The possible figure numbers, such as "2A", the likeliest first. Empty if only "FIG" was legible."""
    confidence: float
    """The confidence in the first candidate, from 0 to 1."""
    box: Numbers
    components: Mask
    """The connected components that form the label's characters."""
    turns: int
    """The quarter turns anticlockwise that set the label upright."""

    @property
    def height(self) -> float:
        return float((self.box[2:] - self.box[:2])[1 - self.turns % 2])


def overlap(box: Numbers, other: Numbers) -> bool:
    """Return whether two boxes share so much that they cannot be two labels."""
    return bool(max(share_inside(box, other), share_inside(other, box)) > _MAX_OVERLAP_SHARE)


def is_boxed(components: Components, label: Label) -> bool:
    """Return whether a label is inside a box, where it names a block of a flowchart or a sheet in a key."""
    return components.is_enclosed(label.box, _ENCLOSURE_REACH_LINE_HEIGHTS * label.height)
