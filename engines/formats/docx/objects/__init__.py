"""What a Word file holds besides its own text: drawings, embedded objects and imported files.

Start with `ObjectReader` in `reader`. `drawings` finds pictures and drawn words, and `embedded` reads or
names the rest.
"""
