"""Classes from a deeper level of folders, as in station/species, and whole top folders as the test set."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from nbgui.core.base.errors import NbguiError, Note, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.wording import legible, listed
from nbgui.core.data.cells import fold
from nbgui.core.io.labelling.from_paths import Assignment, Folders, could_be_class_folder, means_unlabelled
from nbgui.core.io.naming import natural_key

_SITE = re.compile(
    r"(station|site|cam|camera|(camera[ _-]?)?trap|ct|plot|location|loc|transect|deployment|batch|part|fold)"
    r"([ _-].*|[ _-]?[a-z]?\d+[a-z]?|(?-i:[A-Z]))",
    re.IGNORECASE,
)
_DEEPEST = 4
_MOST = 0.8
_TEST_SHARE = 0.2


class Levels:
    """The folders of each picture from its usual class folder down. That one is level 1, below any split's folder."""

    def __init__(self, folders: Sequence[Folders], assigned: Sequence[Assignment]) -> None:
        self._assigned = assigned
        below = {pair: _from_class_folder(*pair) for pair in set(zip(folders, assigned, strict=True))}
        self._paths = [below[pair] for pair in zip(folders, assigned, strict=True)]
        self._counts = Counter(filter(None, self._paths))

    def names(self, level: int) -> list[str]:
        return sorted({path[level - 1] for path in self._counts if len(path) >= level}, key=natural_key)

    def assigned(self, level: int) -> list[Assignment]:
        """Return each picture's split, with its folder at that level as its class. Capitals make no other class."""
        if not (spelled := {fold(name): name for name in reversed(self.names(level)) if not means_unlabelled(name)}):
            raise NbguiError(tr("No picture has a folder at level {level}.", level=level), Remedy("class_level"))
        labels = (spelled.get(fold(path[level - 1])) if len(path) >= level else None for path in self._paths)
        return [each._replace(label=label) for each, label in zip(self._assigned, labels, strict=True)]

    def likeliest(self) -> int:
        """Return the deepest level that recurs under top folders that are named as sites, or else 1."""
        sites = all(map(_SITE.fullmatch, self.names(1)))
        return max((level for level in self._possible() if sites and self._recurs(level)), default=1)

    def notes(self, chosen: int) -> Iterator[Note]:
        """Yield a note on each other level that could give the classes."""
        for level in self._possible():
            if level != chosen:
                names = listed(self.names(level))
                text = tr("The folders at level {level} could also be the classes: {names}.", level=level, names=names)
                yield Note(text, Remedy("class_level", (str(level),), (names,)))

    def with_test_folders(self, assigned: Sequence[Assignment], chosen: Collection[str]) -> list[Assignment]:
        """Return the assignments with the pictures under those top folders as the test set, and no others."""
        wanted = set(map(fold, chosen))
        if unknown := [name for name in chosen if fold(name) not in map(fold, self.names(1))]:
            text = tr("There is no folder {names} to test on.", names=listed(unknown))
            raise NbguiError(text, Remedy("test_folders", tuple(self.names(1))))
        tested = (bool(path) and fold(path[0]) in wanted for path in self._paths)
        return [each._replace(split="test" if held else None) for each, held in zip(assigned, tested, strict=True)]

    def site_note(self, assigned: Sequence[Assignment]) -> Iterator[Note]:
        """Yield the offer to test on whole top folders, about a fifth of the pictures, if the classes recur in them."""
        sites = defaultdict[str, Counter[str]](Counter)
        for path, each in zip(self._paths, assigned, strict=True):
            if each.split:
                return
            if path and each.label:
                sites[path[0]][each.label] += 1
        left, held = sum(sites.values(), Counter[str]()), list[str]()
        total = left.total()
        for name in sorted(sites, key=lambda name: (-len(sites[name]), sites[name].total(), name)):
            keeps_classes = len(left - sites[name]) == len(left)
            if keeps_classes and len(sites[name]) > 1 and total - left.total() < _TEST_SHARE * total:
                left, held = left - sites[name], [*held, name]
        if held:
            text = tr(
                "Pictures from one folder are alike, so a random test may flatter the model. "
                "Testing on whole folders, such as {names}, shows how it does in a new place.",
                names=listed(held),
            )
            value = ",".join(
                '"{}"'.format(name.replace('"', '""')) if re.search('[,"]', name) else name for name in held
            )
            yield Note(text, Remedy("test_folders", (value,)))

    def _possible(self) -> Iterator[int]:
        """Yield the levels at which most pictures have a folder that could be a class."""
        for level in range(1, _DEEPEST + 1):
            names = self.names(level)
            covered = sum(count for path, count in self._counts.items() if len(path) >= level)
            plain = all(could_be_class_folder(name) for name in names) and (
                self._recurs(level) or not re.search(r"\d", "".join(names))
            )
            if len(names) > 1 and covered >= _MOST * self._counts.total() and (level == 1 or plain):
                yield level

    def _recurs(self, level: int) -> bool:
        """Return whether most pictures' folder at that level has a name that is found under several top folders."""
        paths, tops = [path for path in self._counts if len(path) >= level], defaultdict(set)
        for path in paths:
            tops[fold(path[level - 1])].add(path[0])
        shared = sum(self._counts[path] for path in paths if len(tops[fold(path[level - 1])]) > 1)
        return shared >= _MOST * self._counts.total()


def _from_class_folder(folders: Folders, assignment: Assignment) -> Folders:
    names = tuple(map(legible, folders))
    start = names.index(legible(assignment.folder)) + 1 if assignment.folder else 0
    return names[names.index(assignment.label, start) :] if assignment.label in names[start:] else ()
