"""Labels from photos' keywords. A *family* is the keywords under one top keyword, or all the plain ones."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from nbgui.core.base.errors import NbguiError, Note, Remedy
from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.progress import Progress
from nbgui.core.base.wording import legible, listed
from nbgui.core.data.cells import fold
from nbgui.core.io.companions import Photos
from nbgui.core.io.keywords import keywords_of, sidecars_among
from nbgui.core.io.options import AmbiguousError, Reading, ReadOptions
from nbgui.core.io.xmp import Keyword, is_guess

PLAIN_FAMILY = "keywords"
_BOOKKEEPING = ("darktable", "_Digikam_Internal_Tags_")
_SAMPLED = 60

_Family = dict[int, set[str]]
"""A picture's number → its keywords in one family."""


class NoKeywordsError(NbguiError):
    """The error for pictures whose keywords give none of them a class."""


def labels_from_keywords(
    photos: Photos, options: ReadOptions, progress: Progress
) -> tuple[str, list[str | None], tuple[str, ...]]:
    """Return the family that gives the classes, each photo's class or None, and notes.

    Where there are several families, `options.class_column` must name one.
    """
    families: defaultdict[str, _Family] = defaultdict(lambda: defaultdict(set))
    spellings, unread = dict[str, str](), []
    for row, picture in enumerate(photos.pictures):
        progress.step(tr("Reading keywords"), row, len(photos.pictures))
        try:
            keywords = _by_people(keywords_of(picture, photos.companions.get(picture, ())))
        except NbguiError as error:
            unread.append((legible(picture.name), str(error)))
            continue
        for keyword in keywords:
            if not any(other[: len(keyword)] == keyword != other for other in keywords):
                top = keyword[0] if keyword[1:] else PLAIN_FAMILY
                families[top][row].add(spellings.setdefault(fold(keyword[-1]), keyword[-1]))
    if not families:
        cause = " " + _unread_note(unread) if unread else ""
        raise NoKeywordsError(
            tr("No picture has a keyword, apart from any guesses that nbgui wrote.") + cause, Remedy("labels_from")
        )
    name = _chosen({name: _distinguishing(family) for name, family in families.items()}, options)
    family = _distinguishing(families[name])
    several = [legible(photos.pictures[row].name) for row, names in family.items() if len(names) > 1]
    text = tr_count(
        "{count:,} picture has several of those keywords, and is left unlabelled: {names}.",
        "{count:,} pictures have several of those keywords, and are left unlabelled: {names}.",
        len(several),
        names=listed(several, 3),
    )
    if len(several) == len(family):
        raise NoKeywordsError(
            tr("Every picture has several keywords in “{family}”, so none tells its class.", family=name)
        )
    others = tuple(each for each in families if each != name)
    source = tr("The classes are taken from the keywords under “{family}”.", family=name)
    source = tr("The classes are taken from the plain keywords.") if name == PLAIN_FAMILY else source
    notes = [Note(source, Remedy("class_column", others)) if others else source, *[text] * bool(several)]
    labels = [min(family[row]) if len(family.get(row, ())) == 1 else None for row in range(len(photos.pictures))]
    return name, labels, (*notes, *([_unread_note(unread)] if unread else []))


def keyword_offer(photos: Photos, progress: Progress) -> tuple[Note, ...]:
    """Return a note that offers the keywords as labels, if a spread-out sample of the photos has any."""
    with_sidecars = [picture for picture, files in photos.companions.items() if sidecars_among(files)]
    names: dict[str, None] = {}
    for pictures in (with_sidecars, photos.pictures):
        for picture in pictures[:: 1 + len(pictures) // _SAMPLED]:
            progress.check()
            with suppress(NbguiError):
                found = _by_people(keywords_of(picture, photos.companions.get(picture, ())))
                names |= dict.fromkeys(keyword[-1] for keyword in found)
    text = tr("The pictures have keywords, which are not used as labels: {names}.", names=listed(list(names), 3))
    return (Note(text, Remedy("labels_from", ("keywords",))),) if names else ()


def _unread_note(unread: Sequence[tuple[str, str]]) -> str:
    return tr_count(
        "The sidecar of {names} cannot be read: {reason}.",
        "The sidecars of {names} cannot be read. As for the first, {reason}.",
        len(unread),
        names=listed([name for name, _ in unread], 3),
        reason=unread[0][1],
    )


def _by_people(keywords: Sequence[Keyword]) -> list[Keyword]:
    return [each for each in keywords if not is_guess(each) and each[0] not in _BOOKKEEPING]


def _distinguishing(family: _Family) -> _Family:
    """Return the family without the keywords that all its pictures have, such as a trip's name, if others are left."""
    common = set.intersection(*family.values())
    return {row: rest for row, names in family.items() if (rest := names - common)} or family


def _chosen(families: dict[str, _Family], options: ReadOptions) -> str:
    wanted = options.class_column
    for name in sorted(families, key=lambda name: name != wanted):
        if fold(name) == fold(wanted) if wanted else len(families) == 1:
            return name
    names = sorted(families, key=lambda name: -len(families[name]))
    remedy, readings = Remedy("class_column", tuple(names)), []
    if wanted:
        text = tr("There are no keywords under “{family}”: choose one of {names}.", family=wanted, names=listed(names))
        raise NoKeywordsError(text, remedy)
    for name in names:
        classes = [
            each for each, _ in Counter(each for found in families[name].values() for each in found).most_common()
        ]
        title = tr("The plain keywords") if name == PLAIN_FAMILY else tr("The keywords under {family}", family=name)
        readings.append(Reading(title, replace(options, class_column=name), text=listed(classes)))
    text = tr("There are several families of keywords: choose one of {names}.", names=listed(names))
    raise AmbiguousError(text, tuple(readings), remedy)
