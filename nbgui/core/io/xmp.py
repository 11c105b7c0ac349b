"""Reading the keywords of an XMP packet, and putting nbgui's keyword into one without disturbing the rest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr

Keyword = tuple[str, ...]
"""A keyword with its ancestors, outermost first. A plain keyword has one part."""

LABELS, GUESSES = "nbgui", "nbgui guesses"
"""The top keywords under which nbgui writes the user's labels, and the model's guesses."""
_GUESS_MARK = " (guess)"
"""The end of a guess's own name, for programs that flatten the hierarchy."""
LARGEST_PACKET = 2**25

_NAMESPACES = {
    "x": "adobe:ns:meta/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "nbgui": "urn:nbgui:xmp:1.0/",
}
_PLAIN, _LIGHTROOM, _DIGIKAM, _ADDED = "dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList", "nbgui:added"
_SEPARATORS = {_LIGHTROOM: "|", _DIGIKAM: "/"}
_STAND_INS = {"|": "\uff5c", "/": "\uff0f"}
"""The full-width forms that stand for a separator within a class's name."""
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_EMPTY = f'<x:xmpmeta xmlns:x="{_NAMESPACES["x"]}"><rdf:RDF xmlns:rdf="{_NAMESPACES["rdf"]}"/></x:xmpmeta>'.encode()


@dataclass(frozen=True)
class ClassKeyword:
    """A picture's class, as it is to be written."""

    name: str
    is_guess: bool

    @property
    def keyword(self) -> Keyword:
        name = _NOT_IN_XML.sub(" ", self.name)
        return (GUESSES, name + _GUESS_MARK) if self.is_guess else (LABELS, name)


def is_guess(keyword: Keyword) -> bool:
    return keyword[0] == GUESSES or (keyword[0] != LABELS and keyword[-1].endswith(_GUESS_MARK))


def read_keywords(packet: bytes) -> list[Keyword] | None:
    """Return a packet's keywords, or None if it has no list of them. Raises `NbguiError` unless it is sound XMP.

    Programs repeat the parts of a hierarchy as plain keywords. Those repeats are left out.
    """
    return _keywords(_parse(packet))


def added_keywords(packet: bytes) -> list[str]:
    """Return the plain keywords that nbgui put into the packet."""
    return _texts(_parse(packet), _ADDED)


def with_keyword(
    packet: bytes | None, new: ClassKeyword | None, inherited: Sequence[Keyword] = (), added: Sequence[str] = ()
) -> bytes | None:
    """Return the packet with that keyword in place of nbgui's earlier one; or the packet itself if nothing changes.

    A packet without keywords first gets the `inherited` ones of its photo, which it would otherwise hide. `added`
    are the `added_keywords` of the photo's other sidecars, from which a program may have made this one.
    """
    from lxml import etree

    rdf = _parse(_EMPTY if packet is None else packet)
    if _keywords(rdf) is None and new is not None:
        for keyword in inherited:
            _add(rdf, keyword)
    present = [each for each in _keywords(rdf) or () if each[0] in (LABELS, GUESSES)]
    if present == ([new.keyword] if new else []) and _keywords(_parse(packet or _EMPTY)) == _keywords(rdf):
        return packet
    _remove_own(rdf, added)
    if new is not None:
        _add(rdf, new.keyword)
    if packet is None:
        etree.indent(rdf.getroottree(), " ")
    return etree.tostring(rdf.getroottree(), encoding="UTF-8", xml_declaration=False) + b"\n"


def _parse(packet: bytes) -> Any:
    """Return the packet's `rdf:RDF` element. A document type is refused, and with it every entity."""
    from lxml import etree

    if len(packet) > LARGEST_PACKET:
        raise NbguiError(tr("it is larger than the {limit} MB allowed for XMP", limit=LARGEST_PACKET >> 20))
    parser = etree.XMLParser(resolve_entities=False, no_network=True, strip_cdata=False)
    try:
        root = etree.fromstring(packet.rstrip(b"\0") if b"\0" not in packet[:4] else packet, parser)
    except etree.XMLSyntaxError as error:
        raise NbguiError(tr("it is damaged, or is not XMP")) from error
    if root.getroottree().docinfo.doctype:
        raise NbguiError(tr("it declares a document type or entities, which XMP never does"))
    if not (found := root.xpath("descendant-or-self::rdf:RDF", namespaces=_NAMESPACES)):
        raise NbguiError(tr("it is damaged, or is not XMP"))
    return found[0]


def _lists(rdf: Any, name: str) -> list[Any]:
    return rdf.xpath(f"rdf:Description/{name}", namespaces=_NAMESPACES)


def _items(rdf: Any, name: str) -> list[Any]:
    return rdf.xpath(f"rdf:Description/{name}/*/rdf:li | rdf:Description/{name}[not(*)]", namespaces=_NAMESPACES)


def _texts(rdf: Any, name: str) -> list[str]:
    return list(filter(None, ((item.text or "").strip() for item in _items(rdf, name))))


def _split(text: str, separator: str) -> Keyword:
    return tuple(
        part.strip().replace(_STAND_INS[separator], separator) for part in text.split(separator) if part.strip()
    )


def _keywords(rdf: Any) -> list[Keyword] | None:
    if not any(_lists(rdf, name) for name in (_PLAIN, _LIGHTROOM, _DIGIKAM)):
        return None
    nested = [
        parts for name, sign in _SEPARATORS.items() for text in _texts(rdf, name) if (parts := _split(text, sign))
    ]
    repeats = {part for each in nested if each[0] != LABELS for part in each} | {LABELS, *_texts(rdf, _ADDED)}
    plain = [_split(text, "|") for text in _texts(rdf, _PLAIN) if text not in repeats]
    return list(dict.fromkeys([*nested, *filter(None, plain)]))


def _remove_own(rdf: Any, added_elsewhere: Sequence[str]) -> None:
    """Remove nbgui's keywords. A plain keyword of the same name stays if it was there before nbgui's."""
    own = [each for each in _keywords(rdf) or () if each[0] in (LABELS, GUESSES)]
    added, doomed = {*(added_elsewhere if own and not _lists(rdf, _ADDED) else _texts(rdf, _ADDED))}, []
    added |= {each[-1] for each in own if each[0] == GUESSES}
    for name in (_PLAIN, *_SEPARATORS):
        for item in _items(rdf, name):
            text = (item.text or "").strip()
            if text in added or text.split(_SEPARATORS.get(name, "|"))[0] in (LABELS, GUESSES):
                doomed.append(item)
    for element in (*doomed, *_lists(rdf, _ADDED)):
        element.getparent().remove(element)


def _add(rdf: Any, keyword: Keyword) -> None:
    """Add a keyword to Lightroom's list, to the plain one, and to digiKam's where the packet has that."""
    for name, separator in _SEPARATORS.items():
        if len(keyword) > 1 and (name == _LIGHTROOM or _lists(rdf, name)):
            _append(rdf, name, separator.join(part.replace(separator, _STAND_INS[separator]) for part in keyword))
    if (plain := keyword[-1].replace("|", _STAND_INS["|"])) not in _texts(rdf, _PLAIN):
        _append(rdf, _PLAIN, plain)
    else:
        plain = ""
    if keyword[0] in (LABELS, GUESSES):
        _append(rdf, _ADDED, plain)


def _append(rdf: Any, name: str, text: str) -> None:
    """Add an item to the list of that name, which is made if the packet lacks it."""
    from lxml import etree

    def child(parent: Any, qualified: str) -> Any:
        prefix, local = qualified.split(":")
        uri = _NAMESPACES[prefix]
        return etree.SubElement(
            parent, f"{{{uri}}}{local}", nsmap=None if uri in parent.nsmap.values() else {prefix: uri}
        )

    if not (lists := _lists(rdf, name)):
        if (description := rdf.find("rdf:Description", _NAMESPACES)) is None:
            description = child(rdf, "rdf:Description")
            description.set(f"{{{_NAMESPACES['rdf']}}}about", "")
        lists = [child(description, name)]
    if (bag := lists[0].find("*")) is None:
        bag, earlier, lists[0].text = child(lists[0], "rdf:Bag"), (lists[0].text or "").strip(), None
        if earlier:
            child(bag, "rdf:li").text = earlier
    child(bag, "rdf:li").text = text
