"""The large plot of the Distributions tab, which pictures and tables share."""

from collections.abc import Sequence

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QWidget

from nbgui.core.base.language import tr
from nbgui.core.explain.distributions import CategoryChart, DensityChart, classes_to_show
from nbgui.core.models.predictions import Predictions
from nbgui.ui.widgets.controls import Choice
from nbgui.ui.widgets.curve_plot import CurvePlot
from nbgui.ui.widgets.layouts import boxed, column, row
from nbgui.ui.widgets.text import Label, named, tooltip_html

_LIKELIEST_CLASS, _EVERY_CLASS = -1, -2


class CurveView(QWidget):
    """A plot of one feature's class densities, with a choice of histogram and a Gaussian or kernel to compare."""

    def __init__(self) -> None:
        super().__init__()
        self._likeliest = 0
        self.plot = named(CurvePlot(""), "distributionPlot", tr("Distribution"))
        self.histogram = Choice(tr("Histogram of"), [], lambda _: self._apply(), 15)
        self.compare = QCheckBox()
        self.compare.toggled.connect(lambda: self._apply())
        self._options = boxed(row(Label(tr("Histogram of")), self.histogram, None, self.compare))
        self._options.hide()
        self.setLayout(column(self._options, (self.plot, 1), spacing=4))

    def show_chart(
        self,
        chart: DensityChart | CategoryChart,
        classes: Sequence[str],
        colours: Sequence[QColor],
        predictions: Predictions | None,
        value: float | None,
        caption: str,
    ) -> None:
        """Plot a chart. `predictions` and the feature's `value` are the selected sample's, or None without one."""
        labels = classes_to_show(len(classes), predictions)
        self._likeliest = predictions.ranking(0)[0] if predictions else labels[0]
        self._options.setVisible(isinstance(chart, DensityChart))
        if isinstance(chart, DensityChart):
            general = [(tr("the likeliest class"), _LIKELIEST_CLASS), (tr("each class apart"), _EVERY_CLASS)]
            self.histogram.set_options(
                [*general, *((classes[label], label) for label in labels)],
                [None, None, *(colours[label] for label in labels)],
            )
            self._update_compare_box(chart)
        self._apply(draw=False)
        self.plot.show_chart(chart, labels, colours, value, caption, classes)

    def _update_compare_box(self, chart: DensityChart) -> None:
        if chart.other_kind.name == "gaussian":
            text, hint = tr("Compare with a bell"), tr("Dashed: the Gaussian of the same values")
        else:
            text, hint = tr("Compare with a kernel"), tr("Dashed: the smoothed histogram, or kernel density")
        self.compare.setText(text)
        self.compare.setEnabled(chart.has_other)
        self.compare.setToolTip(tooltip_html(hint if chart.has_other else tr("This needs the model’s training data.")))

    def _apply(self, *, draw: bool = True) -> None:
        chosen = self.histogram.value
        self.plot.focus = {_LIKELIEST_CLASS: self._likeliest, _EVERY_CLASS: None}.get(chosen, chosen)
        self.plot.shows_other_curves = self.compare.isChecked()
        if draw:
            self.plot.draw()
