"""Models of pictures: training, confidence and evidence."""
