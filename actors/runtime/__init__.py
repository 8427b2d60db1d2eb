"""The machinery on which all commands and steps run.

Start with `commands`, which runs a person's command, and `steps`, which runs one step of automatic work. Both
are given the adapters in `services`.

- `worker` takes work from the queue, and `heartbeat` records that a worker is alive.
- `pool` runs CPU-heavy calls in subprocesses, and `compute` does so for API requests.
- `pending_files` keeps newly stored files safe from a concurrent purge.
- `tasks` opens and closes review tasks.
- `embedders` chooses a corpus's embedding model, and `kinds` defines how a document kind plugs in.
- `health`, `outages`, `stalls` and `tracing` tell operators what is happening.
"""
