"""Generates docs/states.md from the transition tables, as Markdown with Mermaid diagrams."""

from collections import defaultdict
from typing import Any

from domain.audit.events import Trigger
from domain.machines import MACHINES
from domain.state_machine import Machine

_INTRODUCTION = """# States

`leadline states` writes this page from the transition tables, and the query `stateMachines` gives the same
as data. The ledger refuses any transition that is not here.

An arrow's label lists what can trigger it. AUTOMATIC is the pipeline itself, and so is an arrow with no
label. HITL (human in the loop) is a person's decision on a task, MANUAL a direct action such as retry, and
EXTERNAL a request from outside, such as an upload.
"""


def as_markdown() -> str:
    return "\n".join([_INTRODUCTION, *map(_machine_section, MACHINES)])


def _machine_section(machine: Machine[Any]) -> str:
    """Return the heading and the Mermaid diagram for one state machine."""
    moves, states = machine.in_order(), len(machine.states)
    sources = defaultdict(list)
    for source, target, _ in moves:
        sources[target].append(source)
    # A state that every other state leads to gets a note instead, as its arrows would hide the rest.
    from_anywhere = [target for target, each in sources.items() if len(each) == states - 1 > 4]
    arrows = [
        f"    {one} --> {other}{_arrow_label(by)}" for one, other, by in moves if other not in from_anywhere
    ]
    note = f"\nNot drawn: any state can become {' or '.join(from_anywhere)}.\n" if from_anywhere else ""
    diagram = "\n".join(["```mermaid", "stateDiagram-v2", f"    [*] --> {machine.start}", *arrows, "```"])
    return f"## {machine.subject.capitalize()}\n\n{diagram}\n{note}"


def _arrow_label(triggers: list[Trigger]) -> str:
    """Return the triggers to write on a transition's arrow. A purely automatic transition has no label."""
    if triggers == [Trigger.AUTOMATIC]:
        return ""
    return ": any" if len(triggers) == len(Trigger) else f": {', '.join(triggers)}"
