"""Whether a run's words can be seen, given their size, their colour and what is behind them.

Start with `Appearance` in `sight`. `colours` resolves Word's colours and fills, `backdrops` finds the fill
behind a paragraph, and `shapes` finds the drawings that may lie under or over text.
"""

from engines.formats.docx.appearance.sight import Appearance

__all__ = ["Appearance"]
