"""Lets a test call a command's implementation in its own process, which is much quicker than a subprocess."""

from api.cli.core.runner import Store
from domain.access.roles import Principal


def store_of(leadline):
    """Return the `Store` that a command's implementation takes, for a test's running Leadline."""
    return Store(leadline.services, leadline.settings, Principal("test", admin=True))
