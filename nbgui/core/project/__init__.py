"""Projects: a data set together with the user's labels and edits, and the file that stores them."""
