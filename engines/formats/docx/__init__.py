"""Reads Word documents straight from their XML.

A quotation must match what Word shows, with its tracked changes accepted and its automatic numbers
spelled out. Libraries that model or convert a document leave those numbers to the program that displays it.
"""
