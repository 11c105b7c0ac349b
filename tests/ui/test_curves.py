import time

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from nbgui.core import Settings, load_dataset, save_model, train
from nbgui.core.explain.distributions import PictureCharts


def drawn(plot):
    """The histograms, the solid curves and the dashed ones."""
    items = [item for item in plot.plotItem.items if isinstance(item, pg.PlotCurveItem)]
    styles = Qt.PenStyle.NoPen, Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine
    return [[item for item in items if item.opts["pen"].style() == style] for style in styles]


def test_histograms_never_overlap_and_the_other_curve_can_lie_over_them(start):
    app = start("iris")
    app.session.open("iris", settings=Settings(likelihood="kernel"))
    app.settle()
    app.show(app.tabs.distributions)
    view, plot = app.tabs.distributions.curves, app.find("distributionPlot")
    app.qtbot.waitUntil(lambda: plot.chart is not None)
    assert list(map(len, drawn(plot))) == [1, 3, 0]
    assert plot.focus == app.session.selection.row.predictions.labels[0]

    app.choose(view.histogram, "virginica")
    app.key(view.compare, Qt.Key.Key_Space)
    _, solid, (dashed,) = drawn(plot)
    column = next(each for each in app.session.model.columns if each.name == plot.chart.title)
    for item, curves in ((solid[2], column.curves), (dashed, column.curves.gaussians)):
        np.testing.assert_allclose(item.yData, curves.density(2, 0, item.xData))
    assert view.compare.text() == "Compare with a bell"

    app.choose(view.histogram, "each class apart")
    for items in drawn(plot):
        assert [(int(item.yData.min()), int(item.yData.max())) for item in items] == [(2, 2), (1, 1), (0, 0)]


def test_a_saved_model_of_bells_has_no_kernel_to_compare(start, tmp_path):
    save_model(train(load_dataset("iris")).model, tmp_path / "iris.nbmodel")
    app = start(tmp_path / "iris.nbmodel")
    app.show(app.tabs.distributions)
    view = app.tabs.distributions.curves
    app.qtbot.waitUntil(lambda: view.plot.chart is not None)
    assert not view.compare.isEnabled() and "training data" in view.compare.toolTip()
    assert len(drawn(view.plot)[1]) == 3


def test_a_slow_chart_is_put_off_while_another_tab_is_in_front(start, mats, monkeypatch):
    def endless(_charts, _space, _index, progress):
        while True:
            progress.check()
            time.sleep(0.001)

    app = start(mats)
    with monkeypatch.context() as patch:
        patch.setattr(PictureCharts, "density_chart", endless)
        app.tabs.setCurrentWidget(app.tabs.distributions)
        assert app.session.jobs.busy("curves")
        app.show(app.tabs.results)
    assert app.find("distributionPlot").chart is None
    app.show(app.tabs.distributions)
    assert app.find("distributionPlot").chart is not None
