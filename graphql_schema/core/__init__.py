"""The machinery that every subject's types and operations share.

Start at `views`, which maps a database row to a GraphQL type, and `context`, which is what a resolver can
reach. `loaders` batches reads, `connections` paginates lists, `filters` sorts them by time, and `watch`
follows one entity. `extend` adds fields to another subject's type, `enums` exposes enums, and `errors`
reports failures.

Three modules protect the server from overload. `limits` caps an operation's depth and cost, `execution` caps
its time and response size, and `quotas` caps each token's request rate. `extensions` checks the token and
traces mutations.
"""
