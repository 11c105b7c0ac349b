"""The controls and plot items that the lessons are made of."""

from collections.abc import Callable, Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPen
from PySide6.QtWidgets import QDoubleSpinBox, QLayout, QSizePolicy, QSlider

from nbgui.core.models.table.columns import NumberModel
from nbgui.ui.theme import Tone, class_colour, tone, with_alpha
from nbgui.ui.widgets.layouts import row
from nbgui.ui.widgets.plot import Plot
from nbgui.ui.widgets.text import Label
from nbgui.ui.widgets.text_table import Cell


class NumberBox(QDoubleSpinBox):
    """A named spin box that calls `changed`. A slider or a line on a plot may move it too."""

    def __init__(
        self, name: str, span: tuple[float, float], value: float, changed: Callable[[], object], decimals: int = 0
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setDecimals(decimals)
        self.setSingleStep(10 ** (1 - decimals) if decimals > 1 else 10**-decimals)
        self.setRange(*span)
        self.setValue(value)
        self.setKeyboardTracking(False)
        self.lineEdit().setAcceptDrops(False)
        self.valueChanged.connect(lambda: changed())

    @property
    def int_value(self) -> int:
        return round(self.value())

    def labelled(self) -> QLayout:
        """Return a row of the box's name and the box."""
        return row(Label(self.accessibleName()), self, spacing=4)

    def with_slider(self) -> QLayout:
        """Return a row of the box's name, a slider that is linked to it, and the box."""
        scale = 10 ** self.decimals()
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setAccessibleName(self.accessibleName())
        slider.setRange(round(self.minimum() * scale), round(self.maximum() * scale))
        slider.setValue(round(self.value() * scale))
        slider.valueChanged.connect(lambda position: self.setValue(position / scale))
        self.valueChanged.connect(lambda value: slider.setValue(round(value * scale)))
        return row(Label(self.accessibleName()), (slider, 1), self)


class DragLine(pg.InfiniteLine):
    """An upright line on a plot that is linked to a spin box. Dragging it, or clicking the plot, changes the value."""

    def __init__(self, plot: Plot, number: NumberBox) -> None:
        super().__init__(number.value(), movable=True, bounds=(number.minimum(), number.maximum()))
        self.addMarker("<|>", 0.95, 11)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.setZValue(-1)
        self.sigDragged.connect(lambda: number.setValue(self.value()))
        number.valueChanged.connect(self.setValue)
        on_click(plot, lambda x, y: number.setValue(x))
        plot.addItem(self, ignoreBounds=True)
        plot.restyled.connect(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        self.setPen(pen("ink"))
        self.setHoverPen(pen("accent", 2.5))


class ClassCurves:
    """The plot items that draw each class's density of one column."""

    def __init__(self, plot: Plot, classes: int) -> None:
        self._curves = [curve(plot, class_colour(label), filled=True) for label in range(classes)]

    def show(self, column: NumberModel) -> None:
        for label, item in enumerate(self._curves):
            item.setVisible(label < len(column.mean))
            if label < len(column.mean):
                item.setData(*column.curve(label))


def chart(name: str, bottom: str = "", left: str = "") -> Plot:
    """Return a plot that takes whatever room is left, and asks for none."""
    plot = Plot(name, bottom, left)
    plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    return plot


def pen(colour: Tone | QColor, width: float = 1, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return pg.mkPen(colour if isinstance(colour, QColor) else tone(colour), width=width, style=style)


def curve(plot: Plot, colour: QColor | None = None, *, filled: bool = False, **options: Any) -> pg.PlotCurveItem:
    """Add an empty line to the plot, and return it. One without a colour gets its pen when it is drawn."""
    if colour is not None:
        options["pen"] = pen(colour, 2)
        if filled:
            options |= {"fillLevel": 0, "brush": with_alpha(colour, 45)}
    return add_item(plot, pg.PlotCurveItem(**options))


def add_item(plot: Plot, item: Any) -> Any:
    """Add an item to the plot without affecting its range, and return the item."""
    plot.addItem(item, ignoreBounds=True)
    return item


def on_click(plot: Plot, act: Callable[[float, float], object]) -> None:
    """Call `act(x, y)`, in data coordinates, whenever the plot is left-clicked."""

    def clicked(event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            place = plot.getViewBox().mapSceneToView(event.scenePos())
            act(place.x(), place.y())

    plot.scene().sigMouseClicked.connect(clicked)


def class_headers(corner: str, classes: Sequence[str]) -> list[Cell]:
    return [Cell(corner), *(Cell(name, swatch=class_colour(label)) for label, name in enumerate(classes))]


def class_colours(classes: Sequence[str]) -> list[QColor]:
    return [class_colour(label) for label in range(len(classes))]
