"""`examine` and `Question`: the public names, since the first release, of `explain` and `Query`."""

from nbgui.core.explain.explanation import Explanation, explain
from nbgui.core.explain.explanation import Query as Question
from nbgui.core.models.model import Model

__all__ = ["Question", "examine"]


def examine(model: Model, question: Question) -> Explanation:
    """Classify one sample, and find the evidence for one class against another.

    Parameters
    ----------
    model : Model
        A trained model, from `train` or `load_model`.
    question : Question
        The sample, and optionally the two classes to compare.

    Returns
    -------
    Explanation
        Its `predictions` are for the one sample. Its `evidence` has `log_odds`, `baseline` and `evidence`: an array
        of the height and width of the model's frame for a picture, or a dict by column name for a row. The baseline
        and all the evidence add up to the log-odds.

    Raises
    ------
    NbguiError
        If the sample is of the wrong kind, or `label` and `versus` are unknown or the same class.
    """
    return explain(model, question)
