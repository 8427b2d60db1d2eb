"""The entry points: the HTTP server in `http`, and the `leadline` command in `cli`.

Start with `wiring`, which opens a store and chooses its adapters from `settings`. `logs` and `telemetry` set
up logging and tracing. The folder `static` holds the compiled console.
"""
