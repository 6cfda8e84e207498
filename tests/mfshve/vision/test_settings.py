import shutil
from pathlib import Path

import pytest

from mfshve.vision.settings import VisionSettings, backbone_key, detector_key
from tests.support.tiny_vision import tiny_backbone, tiny_detector


def keys(settings):
    return detector_key(settings), backbone_key(settings)


@pytest.mark.parametrize(
    ("change", "changed"),
    [
        ({"detector": "yolo11s"}, [True, False]),
        ({"detector_size": 320}, [True, False]),
        ({"threshold": 0.4}, [True, False]),
        ({"backbone": "facebook/dinov2-small"}, [False, True]),
        ({"size": 320}, [True, True]),
        ({"precision": "bf16"}, [True, True]),
        ({"batch_size": 2, "engine": "torch", "min_side": 8, "max_pixels": 99}, [False, False]),
    ],
)
def test_a_key_changes_with_its_results_only(change, changed):
    pairs = zip(keys(VisionSettings()), keys(VisionSettings(**change)), strict=True)
    assert [before != after for before, after in pairs] == changed


def test_local_networks_are_known_by_content(tiny, tmp_path):
    moved = tiny.model_copy(
        update={
            "detector": str(shutil.copy(tiny.detector, tmp_path / "moved.pt")),
            "backbone": str(shutil.copytree(tiny.backbone, tmp_path / "moved")),
        }
    )
    assert keys(moved) == keys(tiny)
    shutil.copy(tiny_detector(tmp_path, seed=1), moved.detector)
    shutil.copytree(tiny_backbone(tmp_path, seed=1), moved.backbone, dirs_exist_ok=True)
    assert not set(keys(moved)) & set(keys(tiny))


def test_anchoring_makes_paths_absolute_and_leaves_names(tiny, monkeypatch):
    monkeypatch.chdir(Path(tiny.detector).parent)
    anchored = VisionSettings(detector=Path(tiny.detector).name).anchored()
    assert anchored == VisionSettings(detector=tiny.detector)
