"""Leadline's states, rules and values. Nothing in this package does I/O.

Each subject has a subpackage: `documents`, `figures`, `review`, `reprocessing`, `search`, `patents`,
`corrections`, `charts`, `graph`, `llm`, `audit` and `access`. Start with `documents.content`, for what is
extracted from a file, and `work`, for the steps of the pipeline.

- Rules that span subjects: `permissions`, `decisions`, `completion` and `detection`.
- Shared machinery: `state_machine`, `machines`, `errors`, `packed` and the `text` subpackage.
"""
