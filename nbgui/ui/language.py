"""Choosing and loading the window's language, and the Language menu."""

import gettext
import os
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QLibraryInfo, QLocale, QTranslator
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from nbgui.core.base.language import tr, use_catalogue
from nbgui.core.base.locations import bundled
from nbgui.ui.preferences import Preferences
from nbgui.ui.widgets.controls import action

ENGLISH = "en"
_LANGUAGE_VARIABLE = "NBGUI_LANGUAGE"


def languages() -> list[str]:
    """Return the language codes on offer: English, and then each that has a compiled catalogue."""
    return [ENGLISH, *sorted(path.stem for path in bundled("resources", "languages").glob("*.mo"))]


def closest_language(locales: Sequence[str]) -> str:
    """Return the code for the first of `locales` that nbgui has in the same language and script, or else English."""
    known = {(QLocale(code).language(), QLocale(code).script()): code for code in languages()}
    wanted = ((locale.language(), locale.script()) for locale in map(QLocale, filter(None, locales)))
    return next((known[key] for key in wanted if key in known), ENGLISH)


def apply_language(preferences: Preferences) -> None:
    """Load nbgui's and Qt's translations. Call this before making any widget.

    NBGUI_LANGUAGE decides the language, then the menu's choice, then the system.
    """
    locales = [os.environ.get(_LANGUAGE_VARIABLE, ""), preferences.get("language", ""), *QLocale.system().uiLanguages()]
    code, application = closest_language(locales), QApplication.instance()
    assert application is not None
    translator = application.findChild(QTranslator) or QTranslator(application)
    QApplication.removeTranslator(translator)
    if code == ENGLISH:
        use_catalogue(None)
        return
    with bundled("resources", "languages", f"{code}.mo").open("rb") as file:
        use_catalogue(gettext.GNUTranslations(file))
    if translator.load(QLocale(code), "qtbase", "_", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
        QApplication.installTranslator(translator)


def language_menu(parent: QWidget, preferences: Preferences, tell: Callable[[str], object]) -> QMenu:
    """Return the Language menu, which stores the choice for the next launch and calls `tell` with a notice.

    Each language goes by its own name, so that it can be found from any other.
    """

    def choose(code: str) -> None:
        preferences.set("language", code)
        if os.environ.get(_LANGUAGE_VARIABLE):
            tell(tr("The language stays as it is while {variable} is set.", variable=_LANGUAGE_VARIABLE))
        else:
            tell(tr("The language changes the next time that nbgui starts."))

    menu = QMenu(tr("&Language"), parent)
    group = QActionGroup(menu)
    names = {code: "English" if code == ENGLISH else QLocale(code).nativeLanguageName() for code in languages()}
    for code, name in {"": tr("As the system"), **names}.items():
        item = group.addAction(action(menu, name, partial(choose, code)))
        item.setCheckable(True)
        item.setChecked(code == preferences.get("language", ""))
    menu.addActions(group.actions())
    return menu
