"""Reading data sets and pictures from files, and the model file."""
