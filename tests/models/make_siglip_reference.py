"""Write siglip_reference.npz: what transformers gives for both of SigLIP's towers. It needs torch and transformers.

python -m tests.models.make_siglip_reference
"""

from pathlib import Path

import numpy as np
import torch
import transformers

from nbgui.core.features.networks import SIGLIP
from tests.models.making import drawing

TEXTS = ["a photo of Glass.", "纸板", "Ein Reh bei Nacht, am Fluß", "word " * 80]

pinned = {"pretrained_model_name_or_path": SIGLIP.repository, "revision": SIGLIP.revision}
model, tokenizer = (each.from_pretrained(**pinned) for each in (transformers.AutoModel, transformers.AutoTokenizer))
options = {"padding": "max_length", "max_length": 64, "truncation": True, "return_tensors": "pt"}
ids = tokenizer([text.lower() for text in TEXTS], **options).input_ids
with torch.inference_mode():
    output = model(input_ids=ids, pixel_values=torch.tensor(drawing(224, 224)).permute(2, 0, 1)[None] / 127.5 - 1)
    found = {"image": output.image_embeds[0], "text": output.text_embeds, "scale": model.logit_scale.exp(), "ids": ids}
np.savez(
    Path(__file__).with_name("siglip_reference.npz"), texts=TEXTS, **{key: each.numpy() for key, each in found.items()}
)
