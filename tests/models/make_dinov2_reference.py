"""Write dinov2_reference.npz with Hugging Face's implementation. Needs torch and transformers; the tests do not.

python -m tests.models.make_dinov2_reference
"""

from functools import partial
from pathlib import Path

import numpy as np
import torch
import transformers

from nbgui.core.features.networks import SMALL
from tests.models.making import drawing

# The one deliberate difference: the position embeddings are resampled with antialiasing.
torch.nn.functional.interpolate = partial(torch.nn.functional.interpolate, antialias=True)

network = transformers.AutoModel.from_pretrained(SMALL.repository, revision=SMALL.revision).eval()
outputs = {}
for height, width in ((112, 112), (224, 224), (56, 98)):
    colours = (drawing(height, width) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    with torch.no_grad():
        tokens = network(torch.tensor(colours.transpose(2, 0, 1)[None]).float()).last_hidden_state[0].numpy()
    outputs[f"{height}x{width}"] = np.stack([tokens[0], tokens[1], tokens[-1], tokens[1:].mean(axis=0)])
np.savez(Path(__file__).with_name("dinov2_reference.npz"), **outputs)
