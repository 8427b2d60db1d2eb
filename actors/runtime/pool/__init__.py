"""The subprocess pool that runs everything CPU-heavy or crash-prone, such as parsing a file.

Start with `CpuPool` in `processes`. `scheduler` shares the subprocesses fairly among corpora, and `memory`
enforces their memory limit. Subprocesses import this package, so it must import no database library.
"""
