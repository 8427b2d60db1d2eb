"""Builds a short invented patent as a text file."""


def patent(number, year, part="seal", more=""):
    """Return the patent's bytes. `part` names one claimed part, and `more` is appended after claim 2."""
    return f"""(12) United States Patent

(10) Patent No.: US 99,000,10{number} B2

(45) Date of Patent: Mar. 19, {year}

(54) LIFT PUMP

(75) Inventor: Ada Okafor, Austin, TX (US)

BACKGROUND

The usual pump leaks, and so wastes water.

DETAILED DESCRIPTION

A pump 10 has a steel rotor 12 that turns in a housing 14. A rubber {part} 16 presses against the rotor 12.

What is claimed is:

1. A pump comprising: a steel rotor that turns in a housing; a rubber {part} that presses against \
the rotor; and a quartz thermometer with an alarm.

2. The pump of claim 1, wherein the rotor is steel.{more}""".encode()
