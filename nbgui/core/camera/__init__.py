"""Frames of a camera or a video: answering them as they come, and recording them."""
