"""What all commands share. Start with `runner`, which opens the store and runs a command.

`options` and `panels` hold the common arguments and the help's headings, and load nothing heavy. `lookup`
finds a document by name, `output` prints and saves, and `progress` waits for work to finish.
"""
