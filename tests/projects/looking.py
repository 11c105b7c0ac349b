"""A project's state as plain values, to compare."""


def labels(project):
    """File name → class, for the labelled pictures that were found."""
    rows = (row for row, label in enumerate(project.labels) if label >= 0)
    return {project.pictures.name(row): project.classes[project.labels[row]] for row in rows}


def training_counts(project):
    return dict(zip(project.classes, project.dataset.counts.tolist(), strict=True))


def names(samples):
    return {samples.source.name(row) for row in range(len(samples))}
