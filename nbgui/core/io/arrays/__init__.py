"""Readers of array files. Each format gives named variables, in which shared code finds the samples and labels."""
