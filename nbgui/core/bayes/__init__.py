"""Naive Bayes over a matrix of numbers, with bell curves or kernel densities."""
