from PySide6.QtCore import Qt

from nbgui.core import save_model
from nbgui.core.explain.distributions import CategoryChart
from tests.pictures import write_picture
from tests.ui.driver import files


def working(app):
    table = app.find("rowWorkingTable")
    columns = range(1, table.cells.columnCount())
    return {
        table.text(row, 0): [table.text(row, column) for column in columns] for row in range(table.cells.rowCount())
    }


def test_iris_shows_rows_and_ranked_curves(start, mats):
    app = start(mats)
    app.menu("Samples", "Iris")
    grid = app.find("testGrid")
    assert grid.count == 30 and grid.text(0, 1) == "✓ setosa"
    app.show(app.tabs.distributions)
    cards, plot = app.tabs.distributions.columns.cards, app.find("distributionPlot")
    assert [card.plot.isVisible() for card in cards] == [True] * 4
    assert plot.chart.title.startswith("petal length")
    app.click(cards[3].plot.viewport())
    assert plot.chart.title.startswith("sepal width") and plot.value == float(grid.text(0, 5))


def test_typing_a_row_gives_the_textbook_posterior(start):
    app = start("tennis")
    assert "Day" in app.window.data.notes.text()
    app.press("Plain Bayes")
    app.click(app.window.settings.advanced_button)
    app.choose(app.window.settings.choices["priors"], "From the counts")
    fields = app.window.sample.form.fields
    for name, value in {"Outlook": "sunny", "Temperature": "Cool", "Humidity": "High", "Wind": "Strong"}.items():
        app.type(fields[name], value, enter=False)
    lines = working(app)
    assert app.prediction == "No" and lines["Probability"] == ["0.795417", "0.204583"]
    assert lines["Outlook = Sunny"][0].startswith("3/5") and lines["Times the prior"][1].startswith("1/189")
    steps = app.window.sample.why.waterfall.steps
    assert (steps[0].title, len(steps)) == ("Prior", 6)

    app.type(fields["Outlook"], "Overcast", enter=False)
    assert app.prediction == "Yes" and "rules out No" in app.tabs.working.remark.text()
    app.type(fields["Outlook"], "Hail", enter=False)
    assert "left out" in working(app)["Outlook = Hail"][0]
    app.show(app.tabs.distributions)
    assert isinstance(app.find("distributionPlot").chart, CategoryChart)


def test_a_clicked_row_fills_the_form(start):
    app = start("tennis")
    app.click_sample(app.find("testGrid"), 2)
    assert app.window.sample.form.fields["Outlook"].text() == "Overcast"
    app.key(app.find("testGrid"), Qt.Key.Key_Down)
    assert app.window.sample.form.fields["Outlook"].text() == "Rain"


def test_columns_can_be_changed_and_are_remembered(start):
    app = start("tennis")
    app.press("Columns…")
    app.choose(app.dialog.class_column, "Wind")
    app.choose(app.dialog.kinds["Humidity"], "Leave out")
    app.press("OK", app.dialog)
    for model in (app.session.model, start("tennis").session.model):
        assert model.classes == ("Strong", "Weak")
        assert "Humidity" not in [column.name for column in model.columns]


def test_a_file_of_rows_is_classified(start, tmp_path):
    (tmp_path / "days.csv").write_text("wind;outlook;humidity\nStrong;Sunny;High\nWeak;Overcast;Normal\n")
    app = start("tennis")
    app.drop(files(tmp_path / "days.csv"), "Classify")
    grid = app.find("answersGrid")
    assert [grid.text(row, 1) for row in range(grid.count)] == ["No", "Yes"]


def test_a_picture_is_refused_by_a_table_model(start, tmp_path):
    app = start("tennis")
    app.drop(files(write_picture(tmp_path / "red.png", "red")))
    assert "rows of a table" in app.message


def test_a_completed_category_is_the_one_classified(start):
    app = start("tennis")
    app.type(field := app.window.sample.form.fields["Outlook"], "ov", enter=False)
    assert field.text() == "overcast" and "Outlook = Overcast" in working(app)


def test_a_saved_table_model_offers_an_empty_row_to_type_in(start, tmp_path):
    save_model(start("tennis").session.model, tmp_path / "tennis.nbmodel")
    app = start(tmp_path / "tennis.nbmodel")
    field = app.window.sample.form.fields["Outlook"]
    assert field.isVisible() and field.text() == "" and app.prediction == "Yes"
    app.type(field, "Sunny", enter=False)
    assert app.prediction == "No"


def test_the_whole_working_shows_under_a_title_bar_on_a_small_screen(start):
    app = start("iris")
    app.window.resize(1280, 680)
    app.settle()
    assert app.window.height() == 680 and app.find("rowWorkingTable").verticalScrollBar().maximum() == 0


def test_the_tab_key_goes_round_the_whole_window(start):
    app = start("tennis")
    app.key(app.find("testGrid"), Qt.Key.Key_Tab)
    visited = []
    while (focused := app.window.focusWidget()) not in visited:
        visited.append(focused)
        app.qtbot.keyClick(focused, Qt.Key.Key_Tab)
    names = [each.accessibleName() for each in visited]
    assert focused is visited[0] and {"Outlook", "Wind", "Evidence for", "Train"} <= set(names)
    assert names.index("Outlook") < names.index("Evidence for")
