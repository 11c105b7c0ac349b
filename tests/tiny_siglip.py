"""A SigLIP with random weights, 64 numbers wide, that stands in for the real one's 1.5 GB."""

import hashlib
import io
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from safetensors.numpy import save
from sentencepiece import SentencePieceTrainer

from nbgui.core.features import pretrained, weights
from nbgui.core.features.encoder import load_encoder
from nbgui.core.features.networks import NETWORKS, SIGLIP, Variant
from nbgui.core.features.text_encoder import TextEncoder
from nbgui.core.pile import words
from tests.pictures import COLOURS, picture

WIDTH, VOCABULARY = 64, 40
SYNONYMS = {"红": "red", "绿": "green", "蓝": "blue", "grass": "green", "sky": "blue"}


@cache
def tensors():
    random, found = np.random.default_rng(0), {}

    def add(name, *shape, mean=0.0, spread=0.1):
        found[name] = random.normal(mean, spread, shape).astype(np.float32)

    def linear(name, outputs=WIDTH, inputs=WIDTH):
        add(f"{name}.weight", outputs, inputs, spread=0.5 * inputs**-0.5), add(f"{name}.bias", outputs)

    def norm(name):
        add(f"{name}.weight", WIDTH, mean=1), add(f"{name}.bias", WIDTH)

    def mlp(name):
        linear(f"{name}.mlp.fc1", outputs=96), linear(f"{name}.mlp.fc2", inputs=96)

    for tower, positions in (("vision_model", 196), ("text_model", 64)):
        add(f"{tower}.embeddings.position_embedding.weight", positions, WIDTH)
        for layer in (f"{tower}.encoder.layers.{number}" for number in range(12)):
            for part in ("q", "k", "v", "out"):
                linear(f"{layer}.self_attn.{part}_proj")
            norm(f"{layer}.layer_norm1"), norm(f"{layer}.layer_norm2"), mlp(layer)
    add("vision_model.embeddings.patch_embedding.weight", WIDTH, 3, 16, 16)
    add("vision_model.embeddings.patch_embedding.bias", WIDTH)
    add("text_model.embeddings.token_embedding.weight", VOCABULARY, WIDTH, spread=1)
    head = "vision_model.head"
    add(f"{head}.probe", 1, 1, WIDTH, spread=1)
    add(f"{head}.attention.in_proj_weight", 3 * WIDTH, WIDTH), add(f"{head}.attention.in_proj_bias", 3 * WIDTH)
    linear(f"{head}.attention.out_proj"), norm(f"{head}.layernorm"), mlp(head)
    norm("vision_model.post_layernorm"), norm("text_model.final_layer_norm"), linear("text_model.head")
    return found


@cache
def files():
    """The network, and the content of each of its files."""
    tokenizer, sentences = io.BytesIO(), ["the quick brown fox jumps over a lazy dog.", "this is a photo of red glass"]
    options = {"vocab_size": VOCABULARY, "hard_vocab_limit": False, "pad_id": 0, "eos_id": 1, "bos_id": 2, "unk_id": 3}
    SentencePieceTrainer.train(sentence_iterator=iter(sentences), model_writer=tokenizer, minloglevel=2, **options)
    contents = {"model.safetensors": save(tensors()), "tokenizer.model": tokenizer.getvalue()}

    def pinned(file):
        content = contents[file.file_name]
        return replace(file, repository="made/up", sha256=hashlib.sha256(content).hexdigest(), file_size=len(content))

    return replace(pinned(SIGLIP), width=WIDTH, tokenizer=pinned(SIGLIP.tokenizer)), contents


@pytest.fixture
def downloads(monkeypatch):
    """Puts the tiny network in SigLIP's place, not yet downloaded. It lists the files that are downloaded."""
    (network, contents), fetched = files(), []

    def download(progress=None, file=network):
        if not weights.weights_ready(None, file):
            (path := weights.weights_file(None, file)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents[file.file_name])
            fetched.append(file.file_name)

    monkeypatch.setitem(NETWORKS, "siglip", network)
    monkeypatch.setattr(words, "_NETWORK", "siglip")
    for module in (weights, pretrained):
        monkeypatch.setattr(module, "download_weights", download)
    return fetched


@pytest.fixture
def colour_words(downloads, monkeypatch):
    """The same, with a text tower that embeds a text like a picture of the colour that it names."""

    @cache
    def embedding(colour):
        encoder = load_encoder(Variant(network := NETWORKS["siglip"], "int8", network.earlier_layers), None)
        pooled = encoder(picture(colour, 9999, (224, 224))).pooled
        return pooled / np.linalg.norm(pooled)

    def embed(_, text):
        named = [SYNONYMS.get(word, word) for word in (*COLOURS, *SYNONYMS) if word in text]
        vector = np.sum([embedding(colour) for colour in named or COLOURS], axis=0)
        return vector / np.linalg.norm(vector)

    monkeypatch.setattr(TextEncoder, "__call__", embed)
    return downloads
