"""A data set together with all that the user has done to it, and the file that keeps that."""
