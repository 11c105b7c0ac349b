"""Finding the pictures of a rare class by relevance feedback, and bounding how many of them are left."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Floats, Floats32, Rows
from nbgui.core.pile.clustering import most_similar
from nbgui.core.pile.index import PileIndex
from nbgui.core.pile.words import word_relevance
from nbgui.core.project.labels import REMOVED, is_labelled
from nbgui.core.project.project import Project
from nbgui.core.project.record import Changes, Offer

PAGE = 10
"""How many candidates are shown at a time."""
_PENALTY = 0.1
_BANDWIDTH = 2.0
_MAX_EXAMPLES = 1000
"""The most examples of each kind that the regression takes. Of the negative ones, the hardest are kept."""
_BATCH_SIZE = 4096
_LEAST_TRUST = 0.05
_MAX_OFFERED = 100
"""How many of one list's candidates count for the bound. Those further down may be no better than random ones."""
_SEEN = 3
"""How many of a region's pictures must be judged before it counts as looked at."""
_RISK = 0.05
_RATE_RATIOS = np.array([0.01, 0.1, 0.3])
_STEPS_PER_START = 10
_START_DECAY = 5


@dataclass(frozen=True, eq=False)
class Search:
    """What the user has said about one class. The masks have an entry for each picture of the pile."""

    wanted: NDArray[np.bool_]
    judged: NDArray[np.bool_]
    """The pictures that have any label, or were rejected for this class."""
    eligible: NDArray[np.bool_]
    """The pictures that are neither judged nor removed."""
    answered: Rows
    """The candidates that were offered for this class and then judged, in the order offered."""
    offers: tuple[Offer, ...]
    """The offer of each of `answered`."""
    catalogued: int = 0
    """How many pictures the project has ever had."""

    @classmethod
    def of(cls, project: Project, label: int | None) -> Self:
        """Return the state of the search for a class; with None, of a search by example for which nothing is judged."""
        labels, edited = project.labels, project.samples.edited
        wanted, judged = labels == label, is_labelled(labels) & (label is not None)
        judged[edited.rejected[edited.rejected[:, 1] == label, 0]] = True
        key = None if label is None else edited.keys[label]
        own = sorted(
            (each for each in project.record.offers.items() if each[1].class_key == key), key=lambda each: each[1]
        )
        rows, offers = project.originals.located(own)
        done = judged[rows]
        offers = [offer for offer, is_done in zip(offers, done, strict=True) if is_done]
        return cls(wanted, judged, ~judged & (labels != REMOVED), rows[done], tuple(offers), len(project.record.files))

    @property
    def found(self) -> int:
        return int(self.wanted.sum())

    @property
    def looked_at(self) -> int:
        return int(self.judged.sum())

    def curve(self) -> tuple[Rows, Rows]:
        """Return how many pictures had been looked at and found after each candidate. Other answers come first."""
        found = np.cumsum([0, *self.wanted[self.answered]])
        looked_at = np.arange(len(found))
        return looked_at + self.looked_at - looked_at[-1], found + self.found - found[-1]

    def at_most_left(self) -> int:
        """Return a 95% upper bound on the wanted pictures not yet found, which holds whenever the user stops.

        It assumes that each candidate was at least as likely to be wanted as a random unjudged picture, as the test of
        Callaghan and Müller-Hansen (2020) does. A number left is ruled out when the likelihood ratio for the answers'
        being poorer than that reaches 20. Mixed over the points at which they may have become poorer, that ratio is a
        supermartingale, so Ville's inequality bounds the chance that it ever does.
        """
        from scipy.special import logsumexp

        eligible, hits = int(self.eligible.sum()), self.wanted[self.answered]
        if not len(hits):
            return eligible
        unjudged, ranked, catalogued = np.array([each[2:] for each in self.offers]).T
        # Pictures that came or were measured after an offer could not have been candidates then.
        arrived = np.maximum(eligible + self.looked_at - ranked, self.catalogued - catalogued).clip(0)
        found_later = np.cumsum(hits[::-1])[::-1]
        starts = np.arange(0, len(hits), _STEPS_PER_START)
        turns = _START_DECAY + np.arange(len(starts))
        log_prior = np.log(_START_DECAY / (turns * (turns + 1)) / len(_RATE_RATIOS))

        def is_ruled_out(left: int) -> bool:
            rate = (((left - arrived).clip(0) + found_later * (left >= arrived)) / unjudged).clip(0, 1 - 1e-9)
            ratios = _RATE_RATIOS[:, None]
            steps = np.where(hits, np.log(ratios), np.log1p(-ratios * rate) - np.log1p(-rate))
            since = np.cumsum(steps[:, ::-1], axis=1)[:, ::-1]
            return bool(logsumexp(since[:, starts] + log_prior) >= -np.log(_RISK))

        return max(0, bisect_left(range(eligible + 1), True, key=is_ruled_out) - 1)

    def summary(self) -> tuple[str, str]:
        """Return a line on how far the search has come, and a sentence with the bound and its assumption."""
        line = tr("{found:,} found in {looked_at:,} looked at", found=self.found, looked_at=self.looked_at)
        if not self.eligible.any():
            return line, tr("You have looked at every picture.")
        if (left := self.at_most_left()) == self.eligible.sum():
            return line, tr("It is too early to say how many are left.")
        return line, tr_count(
            "At most {count:,} is left (95% sure), if the candidates are at least as often right as random pictures.",
            "At most {count:,} are left (95% sure), if the candidates are at least as often right as random pictures.",
            left,
        )


def candidates(
    index: PileIndex,
    search: Search,
    like: Floats32 | None,
    count: int,
    leave_out: Rows | Sequence[int] = (),
    progress: Progress = SILENT,
    words: Sequence[str] = (),
) -> tuple[Rows, Floats]:
    """Return up to `count` unjudged rows, the likeliest to be wanted first, and their scores.

    `like` holds the embeddings of further examples, and `words` describe what is wanted. With neither an example nor
    words, there are no candidates.

    After a page without a find, up to half are the typical pictures of regions that have hardly been looked at. A
    class may have a second appearance, which similarity alone would reach too late for the bound to hold.
    """
    wanted, judged = search.wanted[index.rows], search.judged[index.rows]
    examples = index.embeddings[wanted] if like is None else np.vstack([like, index.embeddings[wanted]])
    positions = np.flatnonzero(search.eligible[index.rows] & ~np.isin(index.rows, leave_out))
    if not (len(examples) or words) or not len(positions):
        return positions[:0], np.zeros(0)
    prior = word_relevance(index, words, progress) if words else None
    scores = relevance(index, examples, np.flatnonzero(judged & ~wanted), positions, progress, prior)
    ranked = np.argsort(-scores, kind="stable")
    is_dry = len(search.answered) >= PAGE and not search.wanted[search.answered[-PAGE:]].any()
    unseen = [region[0] for region in index.regions if is_dry and judged[region].sum() < _SEEN]
    explored = ranked[np.isin(positions[ranked], unseen)][: count // 2]
    best = ranked[np.sort(np.argsort(~np.isin(ranked, explored), kind="stable")[:count])]
    return index.rows[positions[best]], scores[best]


def relevance(
    index: PileIndex,
    examples: Floats32,
    negatives: Rows,
    positions: Rows,
    progress: Progress = SILENT,
    prior: Floats32 | None = None,
) -> Floats:
    """Score those index positions by kernel ridge regression, with targets 1 for `examples` and 0 for `negatives`.

    `prior` is a score for every index position. Its weight is estimated by generalised least squares, starting from
    1, and the regression fits what it leaves unexplained.
    """
    examples = examples[:: -(-len(examples) // _MAX_EXAMPLES) or 1]
    if len(negatives) > _MAX_EXAMPLES:
        likeness = (
            most_similar(index.embeddings[negatives], examples, 1)[1][:, 0] if prior is None else prior[negatives]
        )
        negatives = negatives[np.argsort(-likeness)[:_MAX_EXAMPLES]]
    known = np.vstack([examples, index.embeddings[negatives]])
    gram = _kernel(known @ known.T).astype(np.float64) + _PENALTY * np.eye(len(known))
    targets, start = (np.arange(len(known)) < len(examples)).astype(np.float64), np.zeros(len(positions))
    if prior is not None:
        nearest = most_similar(examples, index.embeddings, 1)[0][:, 0] if len(examples) else negatives[:0]
        expected = prior[np.append(nearest, negatives)]
        solved = np.linalg.solve(gram, expected)
        trust = np.clip((1 + solved @ targets) / (1 + solved @ expected), _LEAST_TRUST, 1)
        targets, start = targets - trust * expected, trust * prior[positions]
    weights = np.linalg.solve(gram, targets).astype(np.float32)
    parts = progress.batches(tr("Finding similar pictures"), len(positions), _BATCH_SIZE)
    return start + np.concatenate([_kernel(index.embeddings[positions[part]] @ known.T) @ weights for part in parts])


def offering(project: Project, label: int, index: PileIndex, rows: Rows) -> Changes:
    """Return the changes that record those rows as the next candidates for a class, for `Search.at_most_left`."""
    search, ready = Search.of(project, label), index.features.ready
    first = 1 + max((offer.turn for offer in project.record.offers.values()), default=0)
    unjudged = int(np.sum(search.eligible & ready))
    offer = Offer(project.samples.edited.keys[label], 0, unjudged, unjudged + search.looked_at, search.catalogued)
    counted = rows[: min(_MAX_OFFERED, max(PAGE, unjudged // 10))].tolist()
    return Changes(
        offers={project.originals.key_of(row): offer._replace(turn=turn) for turn, row in enumerate(counted, first)}
    )


def _kernel(cosines: Floats32) -> Floats32:
    """Return an exponential kernel, which is 0 for unrelated pictures and 1 for identical ones."""
    return np.expm1(_BANDWIDTH * cosines) / np.float32(np.expm1(_BANDWIDTH))
