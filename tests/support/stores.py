"""Runs a command's own function in the test's process, which is much quicker than starting the command."""

from api.commands import Store
from domain.access import Principal


def store_of(leadline):
    return Store(leadline.services, leadline.settings, Principal("test", admin=True))
