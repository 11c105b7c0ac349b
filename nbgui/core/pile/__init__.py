"""Sorting a pile of unlabelled pictures: groups, a map, what to label next, the model, and the spot check."""
