"""Calls to language models, and the checks that keep confidential documents from outside models.

Start with `gateway`, through which every LLM request goes. `designations` decides what is withheld from an
outside LLM or embedding model. `savings` totals the LLM work that duplicate detection has avoided.
"""
