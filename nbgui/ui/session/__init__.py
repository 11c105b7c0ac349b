"""The session: the state that the window's panels read, change and listen to."""

from PySide6.QtCore import QObject, Qt, Signal

from nbgui.core.base.language import tr
from nbgui.core.models.model import Model, Run
from nbgui.ui.preferences import Preferences
from nbgui.ui.session.answering import Answering
from nbgui.ui.session.current_run import CurrentRun
from nbgui.ui.session.notice import Notice
from nbgui.ui.session.opener import Opener
from nbgui.ui.session.pile import PileSession
from nbgui.ui.session.saver import Saver
from nbgui.ui.session.selection import Selection
from nbgui.ui.session.teaching import Teaching
from nbgui.ui.session.thumbnails import Thumbnails
from nbgui.ui.session.trainer import Trainer
from nbgui.ui.session.watcher import Watcher
from nbgui.ui.session.workspace import Workspace

__all__ = ["Notice", "Session"]


class Session(Workspace):
    """The `Workspace` together with the parts that act on it: opening, saving, training, selecting and so on.

    The methods and properties that panels use most are repeated here from the parts.
    """

    test_filtered = Signal(object)
    """A panel asks the grid of test samples to apply this `Filter` and come to the front."""

    def __init__(self, preferences: Preferences, parent: QObject | None = None) -> None:
        super().__init__(preferences, parent)
        self.runs = CurrentRun(self)
        self.trainer, self.saver = Trainer(self, self.runs), Saver(self)
        self.opener = Opener(self, self.trainer, self.saver, self.runs)
        self.open, self.open_dataset, self.train = self.opener.open, self.opener.open_dataset, self.trainer.train
        self.set_settings, self.restore_run = self.trainer.set_settings, self.trainer.restore_run
        self.choose_features = self.trainer.choose_features
        self.selection = Selection(self, self.runs)
        self.teaching = Teaching(self, self.runs)
        self.answering = Answering(self, self.runs)
        self.thumbnails = Thumbnails(self)
        self.watcher = Watcher(self, self.opener)
        self.pile = PileSession(self, self.runs)
        self.dataset_changed.connect(self.trainer.follow_edits)
        self.teaching.added.connect(self._read_files)
        # Not before the first guesses are there, which this would hold up.
        once = Qt.ConnectionType.SingleShotConnection
        self.pile.measuring.indexed.connect(lambda: self.pile.results_changed.connect(self._read_files, once))

    def _read_files(self) -> None:
        self.opener.reader.start(self.pile.measuring.finished)

    @property
    def run(self) -> Run | None:
        return self.runs.run

    @property
    def model(self) -> Model | None:
        return self.runs.model

    @property
    def training(self) -> bool:
        return self.trainer.busy

    @property
    def data_is_trained(self) -> bool:
        return self.trainer.data_is_trained

    @property
    def up_to_date(self) -> bool:
        return self.trainer.up_to_date

    def why_no_results(self) -> str:
        """Return the sentence that a panel shows in place of test results."""
        if self.is_pile:
            return tr("A pile has no test set: its spot check says how many answers are right.")
        if self.run is not None:
            return tr("This data set was not tested.")
        if self.model is not None and self.is_table:
            return tr("A saved model holds no samples. Type a row on the right to get an answer.")
        if self.model is not None:
            return tr("A saved model holds no samples. Drop pictures or a folder here to get an answer.")
        if self.dataset is None:
            return tr("Opening…") if self.jobs.busy("open") else tr("Open a data set or a sample, or drop one here.")
        if self.needs_examples:
            return tr("Give at least two classes some examples.")
        return tr("Training…") if self.training else tr("Press Train to see results.")
