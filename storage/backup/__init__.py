"""Writes and reads backups.

Start with `archive`, the backup's ZIP format. `rows` copies every row from one database to another, and
`lock` keeps backups and restores from overlapping with the end of a purge.
"""
