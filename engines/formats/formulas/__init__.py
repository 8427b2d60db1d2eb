"""Formulas as linear text: `notation` has the forms that all formats share, and `mathml` converts MathML."""
