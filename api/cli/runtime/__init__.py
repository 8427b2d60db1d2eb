"""The commands that run the service, or work on the store as a whole.

Start with `commands`, which declares them. They are implemented in `serve` (with `worker`), `demo`, `status`,
`backup` (with `restore`), `query` and `reference`.
"""
