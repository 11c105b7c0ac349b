"""The names by which the first release's manual imported `nbgui.core.explain.explanation`."""

from nbgui.core.explain.explanation import Query as Question
from nbgui.core.explain.explanation import explain as examine

__all__ = ["Question", "examine"]
