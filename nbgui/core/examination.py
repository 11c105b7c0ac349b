"""The names by which the first release's manual imported `nbgui.core.explain.explanation`."""

from nbgui.core.explain.explanation import Explanation, explain
from nbgui.core.explain.explanation import Query as Question
from nbgui.core.models.model import Model

__all__ = ["Question", "examine"]


def examine(model: Model, question: Question) -> Explanation:
    return explain(model, question)
