"""The bundled samples as the lessons show them, with their words in the reader's language."""

from dataclasses import replace

import numpy as np

from nbgui.core.base.language import tr_in
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.data.dataset import Dataset
from nbgui.core.data.table import Column, Table
from nbgui.core.io.loading import load_dataset


def load_sample(name: str, progress: Progress = SILENT) -> Dataset:
    """Load a bundled sample, and translate its classes and, for a table, its training columns and categories."""
    dataset, words = load_dataset(name, progress=progress), sample_words()
    dataset = replace(dataset, classes=tuple(words[label] for label in dataset.classes))
    if not isinstance(table := dataset.train.source, Table):
        return dataset

    def translated(column: Column) -> Column:
        text = np.array([words.get(cell, cell) for cell in column.cells], object)
        return replace(column, name=words.get(column.name, column.name), text=text)

    table = replace(table, columns=tuple(map(translated, table.columns)))
    return replace(dataset, train=replace(dataset.train, source=table))


def sample_words() -> dict[str, str]:
    """Return the translation of each word in the samples' files."""
    return {
        "Outlook": tr_in("play tennis", "Outlook"),
        "Sunny": tr_in("play tennis", "Sunny"),
        "Overcast": tr_in("play tennis", "Overcast"),
        "Rain": tr_in("play tennis", "Rain"),
        "Temperature": tr_in("play tennis", "Temperature"),
        "Hot": tr_in("play tennis", "Hot"),
        "Mild": tr_in("play tennis", "Mild"),
        "Cool": tr_in("play tennis", "Cool"),
        "Humidity": tr_in("play tennis", "Humidity"),
        "High": tr_in("play tennis", "High"),
        "Normal": tr_in("play tennis", "Normal"),
        "Wind": tr_in("play tennis", "Wind"),
        "Weak": tr_in("play tennis", "Weak"),
        "Strong": tr_in("play tennis", "Strong"),
        "No": tr_in("play tennis", "No"),
        "Yes": tr_in("play tennis", "Yes"),
        "sepal length": tr_in("irises", "sepal length"),
        "sepal width": tr_in("irises", "sepal width"),
        "petal length": tr_in("irises", "petal length"),
        "petal width": tr_in("irises", "petal width"),
        "setosa": tr_in("irises", "setosa"),
        "versicolor": tr_in("irises", "versicolor"),
        "virginica": tr_in("irises", "virginica"),
        "T-shirt/top": tr_in("clothes", "T-shirt/top"),
        "Trouser": tr_in("clothes", "Trouser"),
        "Pullover": tr_in("clothes", "Pullover"),
        "Dress": tr_in("clothes", "Dress"),
        "Coat": tr_in("clothes", "Coat"),
        "Sandal": tr_in("clothes", "Sandal"),
        "Shirt": tr_in("clothes", "Shirt"),
        "Sneaker": tr_in("clothes", "Sneaker"),
        "Bag": tr_in("clothes", "Bag"),
        "Ankle boot": tr_in("clothes", "Ankle boot"),
    }
