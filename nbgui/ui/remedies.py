"""A refusal's or a note's remedies, worded as the window's controls."""

_COLUMNS = "“Columns…” changes that."
_CONTROLS = {
    "class_column": _COLUMNS,
    "columns": _COLUMNS,
    "class_names": "Double-click a class to rename it.",
    "features": "Choose other features under Model.",
    "weights": "Choose the pretrained features to download the weights, or to name their folder.",
    "lda": "“Untangle (LDA)” is under Advanced.",
    "size": "“Size” is under Advanced.",
}


def with_controls(message: str | Exception) -> str:
    """The message, followed by where the window offers what would settle it."""
    controls = (_CONTROLS.get(remedy.option) for remedy in getattr(message, "remedies", ()))
    return " ".join([str(message), *dict.fromkeys(filter(None, controls))])
