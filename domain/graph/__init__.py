"""The knowledge graph's rules: what a finding is, how it is checked, and how one of several is chosen."""
