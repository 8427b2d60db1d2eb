"""The descriptions of the enums of tokens, roles and corpora."""

from __future__ import annotations

from domain.access import roles
from domain.access.log import AccessChange
from graphql_schema.core.enums import expose

expose(
    AccessChange,
    "A change in who may use the store.",
    TOKEN_CREATED="A token was made. Its roles follow as entries of their own, unless it is an ADMIN's.",
    TOKEN_REVOKED="A token was revoked.",
    ROLE_GRANTED="A token was given a role in a corpus, in place of any that it had.",
    ROLE_REVOKED="A token's role in a corpus was taken away.",
    ADMIN_TOKEN_SET="A server started with a new LEADLINE_ADMIN_TOKEN.",
    ADMIN_TOKEN_UNSET="A server started without LEADLINE_ADMIN_TOKEN, after one that had it.",
)
expose(
    roles.Role,
    "What a token may do in a corpus. Each role includes those before it.",
    "AccessRole",
    VIEWER="Read, search and subscribe.",
    REVIEWER="Decide tasks, and act on images and descriptions.",
    MANAGER="Add, override, retry, cancel and reprocess; assign tasks; set budgets.",
    ADMIN="Everything, in every corpus, and make corpora, grant roles and purge.",
)
