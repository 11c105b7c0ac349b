"""Reviewing a data set: doubtful labels, duplicates, similar pictures, and the order in which samples are shown."""
