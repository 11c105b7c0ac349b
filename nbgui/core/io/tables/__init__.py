"""Readers of table files. Each format gives a grid of text, in which shared code finds the header, rows and classes."""
