"""`leadline states`: the transition tables, as Markdown with Mermaid diagrams."""

from collections import defaultdict
from typing import Any

from domain.audit.events import Trigger
from domain.machines import MACHINES
from domain.state_machine import Machine

_INTRODUCTION = """# States

`leadline states` writes this page from the transition tables, and the query `stateMachines` gives the same
as data. The ledger refuses any move that is not here. An arrow with no words is taken by the pipeline's own
rules. HITL is a decision on a task, MANUAL a direct act, and EXTERNAL a request from outside.
"""


def as_markdown() -> str:
    return "\n".join([_INTRODUCTION, *map(_section, MACHINES)])


def _section(machine: Machine[Any]) -> str:
    moves, states = machine.in_order(), len(machine.states)
    sources = defaultdict(list)
    for source, target, _ in moves:
        sources[target].append(source)
    # Arrows from everywhere would hide all the others.
    from_anywhere = [target for target, each in sources.items() if len(each) == states - 1 > 4]
    arrows = [f"    {one} --> {other}{_label(by)}" for one, other, by in moves if other not in from_anywhere]
    note = f"\nNot drawn: any state can become {' or '.join(from_anywhere)}.\n" if from_anywhere else ""
    diagram = "\n".join(["```mermaid", "stateDiagram-v2", f"    [*] --> {machine.start}", *arrows, "```"])
    return f"## {machine.subject.capitalize()}\n\n{diagram}\n{note}"


def _label(triggers: list[Trigger]) -> str:
    if triggers == [Trigger.AUTOMATIC]:
        return ""
    return ": any" if len(triggers) == len(Trigger) else f": {', '.join(triggers)}"
