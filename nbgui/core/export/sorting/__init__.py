"""Sorting photos into folders and writing their keywords, as a plan that can be shown, carried out and undone."""
