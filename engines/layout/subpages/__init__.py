"""Subpages: the printed pages that the pages of a file show. Most show one, and a condensed transcript four.

Start at `find_subpages`, in `splitting`. A page of the file is called a sheet here.

- `subpage`: the result, from which the later stages read each printed page as if it were alone.
- `numbered`: cuts a transcript's or a pleading's sheet at its line numbers.
- `attached_numbers`: recovers line numbers that were read as the first words of their lines.
- `facing`: cuts a sheet that shows two book pages.
- `numbering`: puts a sheet's subpages in order, and decides which of their printed numbers to trust.
- `placing`: converts the places in the assembled text from subpages back to sheets.
"""
