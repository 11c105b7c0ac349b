"""Small widgets and layout helpers that several panels use. None keeps any of the session's state."""
