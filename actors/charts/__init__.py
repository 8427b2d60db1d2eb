"""Claim charts: what people do to them, the step that proposes evidence, and their export."""
