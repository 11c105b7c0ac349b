import xml.etree.ElementTree as ElementTree
from dataclasses import replace

import pytest
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QLabel

from nbgui.core.explain.explanation import Query
from tests.pictures import write_folders, write_mats

Key, Modifier = Qt.Key, Qt.KeyboardModifier


def click_pixel(app, view, y, x, side=16):
    target = view.target
    app.click(view, (target.topLeft() + QPointF(x + 0.5, y + 0.5) * target.width() / side).toPoint())


def test_filters_and_order(start, mats):
    app = start(mats)
    browser, grid = app.tabs.evaluated.browser, app.find("testGrid")
    assert grid.count == 15
    assert "Predicted: green" in grid.index_of(1).data() and "True: red" in grid.index_of(1).data()
    app.choose(browser.verdict, "Wrong")
    assert browser.rows.tolist() == [1]
    app.choose(browser.verdict, "Right")
    app.choose(browser.true, "True: red")
    assert browser.rows.tolist() == [0, 2, 3, 4]
    app.type(browser.number, "12")
    assert (grid.count, grid.current, app.prediction) == (15, 12, "blue")
    app.choose(browser.predicted, "Predicted: green")
    app.choose(browser.order, "Worst mistake first")
    assert len(browser.rows) == 6 and browser.rows[0] == 1


def test_the_training_grid_sorts_by_held_out_answers(start, mats):
    app = start(mats)
    app.session.teaching.place(app.session.dataset.train.source, [25], 0)
    app.settle()
    app.show(app.tabs.training)
    app.choose(app.tabs.training.browser.order, "Worst mistake first")
    assert app.tabs.training.browser.rows[0] == 25


def test_mouse_and_keys_select_in_reading_order(start, mats):
    app = start(mats)
    grid = app.find("testGrid")
    across = grid.cells.columnCount()
    app.click_sample(grid, across - 1)
    app.key(grid, Key.Key_Right)
    assert app.session.selection.explanation.query.row == across
    app.click_sample(grid, 2)
    app.click_sample(grid, 13, Modifier.ShiftModifier)
    assert grid.selected() == list(range(2, 14))
    app.click_sample(grid, 5, Modifier.ControlModifier)
    assert grid.selected() == [2, 3, 4, *range(6, 14)]
    app.key(grid, Key.Key_End)
    assert (grid.selected(), app.prediction) == ([14], "blue")


def test_a_confusion_cell_filters_the_grid(start, mats):
    app = start(mats)
    app.show(app.tabs.results)
    matrix = app.find("confusionMatrix")
    assert [matrix.text(0, column) for column in range(3)] == ["4", "1", "0"]
    assert [app.tabs.results.classes.text(1, column) for column in range(4)] == ["green", "5", "83.3%", "100.0%"]
    assert "33.3%" in app.tabs.results.context.text()
    assert list(app.tabs.results.reliability.series) == ["uncalibrated", "calibrated"]
    app.click_cell(matrix, 0, 1)
    assert app.tabs.evaluated.isVisible() and app.tabs.evaluated.browser.rows.tolist() == [1]


def test_a_pixels_curves_follow_clicks_keys_and_the_channel(start, mats):
    app = start(mats)
    app.show(app.tabs.distributions)
    plot, chooser = app.find("distributionPlot"), app.tabs.distributions.pictures.pixels
    click_pixel(app, chooser.picture, 3, 9)
    app.key(chooser.picture, Key.Key_Down)
    app.choose(chooser.channel, "Blue")
    run = app.session.run
    frame, rows = run.model.frame, run.dataset.train.labels == 2
    training = run.dataset.train.source.read(rows.nonzero()[0], frame)[:, 4, 9, 2]
    assert plot.chart.mean[2] == pytest.approx(training.mean())
    assert plot.chart.std[2] == pytest.approx(training.std())
    assert (plot.chart.histograms[2] * 16).sum() == pytest.approx(1)
    assert plot.value == run.dataset.test.source.view(0, 16)[4, 9, 2]
    assert len(app.tabs.distributions.pictures.class_pictures.classes) == 3


def test_the_evidence_map_adds_up_and_opens_its_curves(start, mats):
    app = start(mats)
    why = app.window.sample.why
    app.click_sample(app.find("testGrid"), 1)
    assert (why.label.value, why.versus.value) == ("green", "red")
    *parts, total = (float(why.sums.text(row, 1).replace("−", "-")) for row in range(why.sums.cells.rowCount()))
    assert sum(parts) == pytest.approx(total, abs=0.02) and total > 0
    app.choose(why.label, "red")
    assert (why.label.value, why.versus.value) == ("red", "green")
    assert app.session.selection.explanation.evidence.log_odds == pytest.approx(-total, abs=0.01)
    click_pixel(app, app.find("evidenceMap"), 5, 7)
    assert app.tabs.distributions.isVisible()
    assert app.find("distributionPlot").chart.title.startswith("Row 5, column 7")


def test_similar_pictures_come_from_both_classes(start, mats):
    app = start(mats)
    app.click_sample(app.find("testGrid"), 1)
    similar = app.window.sample.similar
    app.show(similar, app.window.sample.tabs)
    labels = app.session.dataset.train.labels
    assert [labels[strip.rows].tolist() for strip in similar.strips] == [[1] * 4, [0] * 4]
    wanted = similar.strips[1].rows[2]
    app.click(similar.strips[1], similar.strips[1].frame(2).center())
    assert app.session.selection.explanation.query.row == wanted


@pytest.mark.parametrize("kind", ["hog", "patches"])
def test_other_features_have_curves_ends_and_a_scatter(start, mats, kind):
    app = start(mats)
    app.session.choose_features(kind)
    app.session.train()
    app.show(app.tabs.distributions)
    view, plot = app.tabs.distributions.pictures, app.find("distributionPlot")
    assert "only describe" in view.role.text()
    app.choose(view.space, view.space.itemText(1))
    app.click_cell(view.features.table, 2)
    assert plot.chart.title == view.features.table.text(2, 0)
    values = app.session.run.train_values[kind][:, view.index]
    assert values[view.ends[0].rows[0]] == values.min() and values[view.ends[1].rows[-1]] == values.max()
    app.choose(view.space, view.space.itemText(2))
    assert "multiplies" in view.role.text()
    spot = view.scatter.points.points()[0]
    app.click(view.scatter.plot.viewport(), view.scatter.plot.mapFromScene(view.scatter.points.mapToScene(spot.pos())))
    assert app.session.selection.explanation.query.source is app.session.run.dataset.train.source


def test_a_weak_result_offers_better_features_and_runs_come_back(start):
    app = start("fashion")
    weak = app.accuracy
    app.press("Try them")
    assert app.session.model.settings.features == "hog" and app.session.run.metrics.accuracy > 0.8
    app.show(app.tabs.results)
    assert app.find("runsTable").cells.rowCount() == 2
    strong = app.accuracy
    app.click_cell(app.find("runsTable"), 0)
    assert app.accuracy == weak
    app = start("fashion")
    app.show(app.tabs.results)
    app.click_cell(app.find("runsTable"), 1)
    assert app.accuracy == strong and app.find("runsTable").cells.rowCount() == 2


def test_pretrained_asks_before_it_downloads(start, mats, home):
    app = start(mats)
    app.choose(app.find("featuresChoice"), "Pretrained network")
    assert "out of date" in app.accuracy
    app.click(app.find("trainButton"))
    assert "88 MB" in app.dialog.text()
    app.press("Cancel", app.dialog)
    assert app.session.model.settings.features == "pixels" and not list(home.rglob("*.safetensors"))


def test_advanced_settings_reach_the_model(start, mats):
    app = start(mats)
    panel = app.window.settings
    app.click(panel.advanced_button)
    app.choose(panel.choices["variance"], "Over n − 1")
    app.choose(panel.choices["priors"], "Equal")
    app.type(panel.floor, "40")
    settings = app.session.model.settings
    assert (settings.variance, settings.priors) == ("unbiased", "equal")
    assert app.session.model.spaces[0].curves.std.min() == 40


@pytest.mark.parametrize("kind", ["PNG", "SVG"])
def test_a_plot_exports(start, mats, tmp_path, answer_dialogs, kind):
    app = start(mats)
    app.show(app.tabs.distributions)
    answer_dialogs(path := tmp_path / f"plot.{kind.lower()}")
    app.menu("File", "Export", f"Plot as {kind}")
    if kind == "PNG":
        with Image.open(path) as image:
            assert image.width == 2 * app.find("distributionPlot").width()
            assert (31, 131, 196) in {colour for _, colour in image.convert("RGB").getcolors(10**6)}
    else:
        assert "Density" in "".join(ElementTree.parse(path).getroot().itertext())


def test_names_stay_text(start, tmp_path):
    names = ("<b>bold</b>", "R&D <img src=x>", "plain")
    app = start(write_mats(tmp_path / "odd", names=names))
    for panel in (app.tabs.distributions, app.tabs.results, app.tabs.evaluated):
        app.show(panel)
    assert app.prediction == names[0]
    showing = [label for label in app.window.findChildren(QLabel) if "<" in label.text()]
    assert showing and all(label.textFormat() == Qt.TextFormat.PlainText for label in showing)
    hint = app.find("testGrid").index_of(1).data(Qt.ItemDataRole.ToolTipRole)
    assert names[1] in QTextDocumentFragment.fromHtml(hint).toPlainText()


def test_every_tab_fits_1280_by_720_in_both_schemes(start, mats):
    app = start(mats)
    for scheme, dark in (("Dark", True), ("Light", False)):
        app.menu("View", scheme)
        for index in filter(app.tabs.isTabVisible, range(app.tabs.count())):
            app.show(app.tabs.widget(index))
            assert (app.window.width(), app.window.height()) == (1280, 720)
        assert (app.find("distributionPlot").backgroundBrush().color().lightness() < 128) == dark
        assert (app.find("accuracyLabel").palette().windowText().color().lightness() > 128) == dark


def test_classes_are_mixed_until_file_order_is_chosen(start, tmp_path):
    mats = write_mats(tmp_path / "many", test=60)
    app = start(mats, file_order=False)
    browser = app.tabs.evaluated.browser
    assert set(app.session.dataset.test.labels[browser.rows[:6]]) == {0, 1, 2}
    assert sorted(browser.rows) == list(range(180))
    app.choose(browser.order, "In file order")
    assert start(mats, file_order=False).tabs.evaluated.browser.rows.tolist() == list(range(180))


@pytest.mark.parametrize("arrays", [True, False])
def test_an_edit_does_not_reshuffle_the_mixed_pictures(start, mats, tmp_path, arrays):
    app = start(mats if arrays else write_folders(tmp_path / "photos", 8), file_order=False)
    app.show(app.tabs.training)
    browser = app.tabs.training.browser

    def names():
        return [browser.listing.source.name(row) for row in browser.rows]

    before = names()
    app.session.teaching.place(browser.listing.source, [browser.rows[0]], None)
    app.settle()
    assert names() == before[1:]


def test_the_first_launch_selects_a_right_answer_in_view(start):
    app = start(file_order=False)
    grid = app.find("testGrid")
    assert app.window.sample.verdict.text() == "✓ right"
    assert grid.viewport().rect().contains(grid.visualRect(grid.currentIndex())) and grid.selected()


def test_a_withheld_answer_stays_hidden_through_a_new_model(start, mats):
    app = start(mats)
    app.session.selection.select(Query(app.session.dataset.test.source, 7), withheld=True)
    app.session.choose_features("hog")
    app.session.train()
    app.settle()
    assert app.window.sample.alone.isVisible() and not app.window.sample.bars.isVisible() and app.prediction == ""


def test_kept_rows_stay_in_place_and_selected_until_sorted_again(start, mats):
    app = start(mats)
    browser, grid = app.tabs.evaluated.browser, app.find("testGrid")
    app.choose(browser.verdict, "Right")
    app.click_sample(grid, 2)
    app.click_sample(grid, 9, Modifier.ShiftModifier)
    rows = browser.rows.tolist()
    browser.show_listing(replace(browser.listing, truth=browser.listing.truth * 0), keep_rows=True)
    assert browser.rows.tolist() == rows and grid.selected() == list(range(2, 10))
    app.choose(browser.verdict, "Right")
    assert browser.rows.tolist() == [0, 2, 3, 4]
