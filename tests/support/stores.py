"""Runs a command's own function in the test's process, which is much quicker than starting the command."""

from api.cli.core.runner import Store
from domain.access.roles import Principal


def store_of(leadline):
    return Store(leadline.services, leadline.settings, Principal("test", admin=True))
