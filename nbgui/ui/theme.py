"""Colours for the light and the dark scheme."""

from functools import cache
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap, qGray
from PySide6.QtWidgets import QApplication

from nbgui.core.base import colours

Appearance = Literal["System", "Light", "Dark"]
Tone = Literal["ink", "muted", "paper", "window", "line", "track", "accent", "good", "bad", "warning"]
"""A theme colour's role: "ink" is text, "paper" the background of views, "line" borders, and "track" an empty bar."""

_TONES: dict[Tone, tuple[str, str]] = {
    "ink": ("#1c2026", "#e6e8eb"),
    "muted": ("#5f6874", "#9ba3ae"),
    "paper": ("#ffffff", "#1b1d21"),
    "window": ("#f3f4f6", "#26292e"),
    "line": ("#d0d4da", "#454a52"),
    "track": ("#e4e7eb", "#353940"),
    "accent": ("#2463c7", "#4a86e8"),
    "good": ("#127a45", "#5ccb8f"),
    "bad": ("#c0311c", "#ff8a75"),
    "warning": ("#946200", "#f0c05a"),
}
_BLACK_TEXT_ABOVE_GREY = 125
_Role = QPalette.ColorRole
_ROLES: dict[Tone, tuple[QPalette.ColorRole, ...]] = {
    "ink": (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText),
    "muted": (_Role.PlaceholderText,),
    "paper": (_Role.Base, _Role.ToolTipBase),
    "window": (_Role.Window, _Role.AlternateBase),
    "line": (_Role.Mid,),
    "accent": (_Role.Highlight, _Role.Accent, _Role.Link),
}


def tone(name: Tone, alpha: int = 255) -> QColor:
    """Return a theme colour in the current scheme. Ask again when painting, or after a `PaletteChange` event."""
    colour = QColor(_TONES[name][_is_dark()])
    colour.setAlpha(alpha)
    return colour


def _is_dark() -> bool:
    return QApplication.palette().window().color().lightness() < 128


def class_colour(index: int, alpha: int = 255) -> QColor:
    return QColor(*colours.class_colour(index), alpha)


def evidence_colours(in_favour: QColor, against: QColor, *, on_panel: bool = False) -> list[QColor]:
    """Return the two colours that compare classes which have those: over a faded picture, or `on_panel`."""
    pair = colours.evidence_colours(rgb(in_favour), rgb(against), on_panel and _is_dark())
    return [QColor(*colour) for colour in pair]


def text_colour_on(background: QColor) -> QColor:
    """Return black or white, whichever is easier to read on that colour."""
    return QColor("black" if qGray(background.rgb()) > _BLACK_TEXT_ABOVE_GREY else "white")


def with_alpha(colour: QColor, alpha: int) -> QColor:
    return QColor(*rgb(colour), alpha)


def rgb(colour: QColor) -> colours.Colour:
    return colour.red(), colour.green(), colour.blue()


def swatch(colour: QColor) -> QIcon:
    """Return an icon of a rounded square in that colour."""
    return _swatch(colour.rgba())


@cache
def _swatch(rgba: int) -> QIcon:
    pixmap = QPixmap(32, 32)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor.fromRgba(rgba))
        painter.drawRoundedRect(5, 5, 22, 22, 6, 6)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


def apply_theme(appearance: Appearance = "System") -> None:
    """Give the whole application the Fusion style, with the light or the dark palette."""
    system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = appearance == "Dark" or (appearance == "System" and system_is_dark)
    palette = QPalette(QColor("#24272c" if dark else "#f7f8fa"), QColor(_TONES["window"][dark]))
    for name, roles in _ROLES.items():
        for role in roles:
            palette.setColor(role, _TONES[name][dark])
    palette.setColor(_Role.HighlightedText, "#ffffff")
    for role in _ROLES["ink"]:
        palette.setColor(QPalette.ColorGroup.Disabled, role, "#6d747e" if dark else "#9aa1ab")
    if QApplication.style().name() != "fusion":
        QApplication.setStyle("Fusion")
    QApplication.setPalette(palette)
    # Fusion outlines a tick box in a darker shade of the window, which on a dark window cannot be seen.
    outlined = QPalette(palette)
    if dark:
        outlined.setColor(_Role.Window, _TONES["muted"][dark])
    plain = QPalette(palette)
    # A soft highlight, on which a table's coloured text and swatches can still be read.
    palette.setColor(_Role.Highlight, "#27405f" if dark else "#d9e6fa")
    palette.setColor(_Role.HighlightedText, _TONES["ink"][dark])
    if dark:
        palette.setColor(_Role.Window, _TONES["line"][dark])  # A table's grid is derived from it too.
    exceptions = {"QCheckBox": outlined, "QRadioButton": outlined, "QTableView": palette, "QHeaderView": plain}
    for widgets, own in exceptions.items():
        QApplication.setPalette(own, widgets)  # type: ignore[arg-type]  # PySide's stub asks for bytes, which fail.
