"""What a picture's label is when it is not the index of a class."""

UNLABELLED = -1
NONE = -2
REMOVED = -3
