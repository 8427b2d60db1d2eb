"""Exposes the enums of roles and the access log, with their descriptions."""

from __future__ import annotations

from domain.access import roles
from domain.access.log import AccessChange
from graphql_schema.core.enums import expose

expose(
    AccessChange,
    "A change to a token or its roles.",
    TOKEN_CREATED="A token was created. Unless it is an ADMIN token, its roles follow as separate entries.",
    TOKEN_REVOKED="A token was revoked.",
    ROLE_GRANTED="A token was given a role in a corpus, replacing any that it had there.",
    ROLE_REVOKED="A token's role in a corpus was taken away.",
    ADMIN_TOKEN_SET="A server started with a new LEADLINE_ADMIN_TOKEN.",
    ADMIN_TOKEN_UNSET="A server started without LEADLINE_ADMIN_TOKEN, after one that had it.",
)
expose(
    roles.Role,
    "What a token may do in a corpus. Each role includes those before it.",
    "AccessRole",
    VIEWER="May read, search and subscribe.",
    REVIEWER="May also decide tasks, curate images and descriptions, correct records and make charts.",
    MANAGER="May also add, override, retry, cancel and reprocess documents, assign tasks and set budgets.",
    ADMIN="May do everything in every corpus, and also create corpora, grant roles and purge.",
)
