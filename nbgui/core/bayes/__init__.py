"""Naive Bayes over a matrix of numbers, with Gaussian or kernel density likelihoods."""
