"""Where picture files get their classes: from their folders, from a table beside them, or from their names."""
