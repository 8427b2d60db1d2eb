"""The tables that give each step its handler, queue and priority, and each action its role and effect."""

from actors.kinds import RECORD_KINDS
from actors.review.actions import _EFFECTS
from actors.steps import HANDLERS
from domain.access.roles import Role
from domain.permissions import ALLOWED_STATES
from domain.review.actions import Action
from domain.work import Lane, Queue, Step
from storage import models


def test_every_step_has_a_handler_and_a_route():
    assert HANDLERS.keys() == set(Step)
    assert {step.queue for step in Step} == set(Queue)
    assert {queue.lane for queue in Queue} == set(Lane)


def test_text_is_served_before_figures_and_figures_before_models():
    steps = [Step.EVALUATE, Step.EXTRACT_TEXT, Step.EMBED, Step.READ_PAGES, Step.HASH, Step.DESCRIBE]
    priorities = [step.priority_of(0) for step in steps]
    assert priorities == sorted(set(priorities))


def test_each_role_has_its_actions():
    def actions_of(role):
        return " ".join(sorted(action for action in Action if action.role is role))

    assert actions_of(Role.VIEWER) == ""
    assert actions_of(Role.REVIEWER) == "CLAIM DECIDE EDIT IGNORE PROMOTE RECLASSIFY RELEASE RESTORE UNLINK"
    assert actions_of(Role.ADMIN) == "PURGE"


def test_every_action_that_is_allowed_has_an_effect():
    own_commands = {Action.DECIDE, Action.CLAIM, Action.RELEASE, Action.ASSIGN, Action.UNLOCK}
    allowed = {kind: actions.keys() - own_commands for kind, actions in ALLOWED_STATES.items()}
    assert {model.entity_kind: set(effects) for model, effects in _EFFECTS.items()} == allowed


def test_every_record_is_registered_for_a_kind_of_its_own():
    records = {model for model in models.__models__ if issubclass(model, models.Record)}
    assert {kind.model for kind in RECORD_KINDS.values()} == records
