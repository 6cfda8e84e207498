import json
import shutil

import pytest
import torch

from mfshve import UserError
from mfshve.saved import SavedModel, load_model
from tests.support import tiny_text

CORPUS = tiny_text.corpus(pictures=True)


@pytest.fixture
def folder(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "model")


def test_a_model_needs_neither_its_encoder_nor_its_word_vectors_once_saved(bert, tmp_path):
    sources = shutil.copytree(bert, tmp_path / "sources")
    (sources / "glove.txt").write_text("dog 1 2 3\ncar 4 5 6\n")
    vectors = str(sources / "glove.txt")
    model = tiny_text.model_for(CORPUS, str(sources), "mfs-hve", object_vectors=vectors)
    SavedModel(model).save(str(tmp_path / "saved"))
    shutil.rmtree(sources)
    moved = (tmp_path / "saved").rename(tmp_path / "moved")
    assert {file.suffix for file in moved.iterdir()} == {".json", ".safetensors"}
    assert torch.equal(
        load_model(str(moved)).model.embed_words(["car"]), torch.tensor([[4.0, 5, 6]])
    )


def test_a_newer_format_is_refused(folder):
    (folder / "mfshve.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(UserError, match=r"format version 99.*Upgrade"):
        load_model(str(folder))


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json", "mfshve.json"])
def test_a_cut_off_file_gives_a_message(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:200])
    with pytest.raises(UserError, match="damaged"):
        load_model(str(folder))


def test_outside_code_is_imported_only_when_trusted(folder):
    manifest = json.loads((folder / "mfshve.json").read_text())
    manifest["model"]["name"] = "mfshve.models.mfs_hve_plus:Model"
    (folder / "mfshve.json").write_text(json.dumps(manifest))
    with pytest.raises(UserError, match="trust"):
        load_model(str(folder))
    assert load_model(str(folder), trust_code=True).model.needs.zero_shot


def test_a_mistyped_path_is_not_taken_for_a_hub_name(tmp_path):
    with pytest.raises(UserError, match="not a saved model"):
        load_model(str(tmp_path / "absent"))


def test_saving_never_overwrites_an_encoder(trained, bert):
    with pytest.raises(UserError, match="holds other files"):
        load_model(trained).save(bert)
