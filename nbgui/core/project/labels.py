"""What a picture's label is when it is not the index of a class."""

UNLABELLED = -1
NONE_OF_THESE = -2
REMOVED = -3
