"""A model of the 8-bit network rounds differently on each processor, so it is held to its answer more loosely."""

from pathlib import Path

import pytest

from nbgui.core import classify, load_model

FIXTURES = Path(__file__).parent / "fixtures"


def test_a_saved_model_of_the_eight_bit_network_keeps_its_network_and_its_answer(weights):
    model = load_model(FIXTURES / "v2" / "pretrained-8-bit.nbmodel", weights)
    variant = model.features.variant
    assert (variant.network.size, variant.precision, variant.earlier_layers) == ("small", "int8", (3, 6, 9))
    (answer,) = classify(model, [FIXTURES / "v1" / "shirt.png"]).records()
    assert answer["label"] == "Shirt 衬衫"
    assert answer["probabilities"][answer["label"]] == pytest.approx(0.64, abs=0.12)
