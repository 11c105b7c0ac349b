"""Sentences that point from an error or a note to the control in the window that would resolve it."""

from collections.abc import Collection

from nbgui.core.base.language import tr, translatable

_PICTURES = translatable("“Pictures look wrong?” changes that.")
_CONTROLS = {
    "columns": translatable("“Columns…” changes that."),
    "labels_from": translatable("If the folders are not classes, choose “Sort a folder of pictures…”."),
    "keywords": translatable("“Source of classes…” changes that."),
    "levels": _PICTURES,
    "turn": _PICTURES,
    "class_names": translatable("Double-click a class to rename it."),
    "features": translatable("Choose other features under Model."),
    "weights": translatable("Choose the pretrained features to download the weights, or to name their folder."),
    "lda": translatable("“Untangle (LDA)” is under Advanced."),
    "likelihood": translatable("“Curves” is under Advanced."),
    "size": translatable("“Size” is under Advanced."),
}


def with_remedies(message: str | Exception, in_sight: Collection[str] = ()) -> str:
    """Return the message, followed by where the window offers each of its remedies.

    Options in `in_sight` are left out, because their controls are already beside the message.
    """
    remedies = getattr(message, "remedies", ())
    options = ("keywords" if each.values == ("keywords",) else each.option for each in remedies)
    controls = (tr(_CONTROLS[option]) for option in options if option in _CONTROLS and option not in in_sight)
    return " ".join([str(message), *dict.fromkeys(controls)])
