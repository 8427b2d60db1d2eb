"""Everything that changes state: the commands that people run, and the steps that workers run.

Start with `steps`, which lists the handler of every pipeline step, and with `runtime.commands`, which shows
how a command is written. `kinds` registers the document kinds that have a record.

`runtime` holds the shared machinery. Each other package is one subject: `documents`, `figures`, `review`,
`corrections`, `reprocessing`, `search`, `patents`, `charts`, `graph`, `llm`, `audit` and `access`.
"""
