"""The picture model: preprocessing, feature extraction, the classifier, novelty detection and training."""
