"""Detection with ultralytics' networks, giving what its `predict` gives for one picture."""

import os
import re
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from torch import Tensor

from mfshve.vision.batches import map_by_shape
from mfshve.vision.decode import Decoded
from mfshve.vision.engine import Engine
from mfshve.vision.loading import model_file
from mfshve.vision.picture import Detection
from mfshve.vision.settings import local_path
from mfshve.vision.yolo_head import Candidates, split

REPOSITORY, REVISION = "Ultralytics/YOLO11", "8b8ac7d1fae7468f85dbf89670dd66f41f485aab"
PUBLISHED = re.compile(r"(yolo11[nsmlx])(\.pt)?")
# The defaults of ultralytics' predict.
THRESHOLD, OVERLAP, MOST_DETECTIONS = 0.25, 0.7, 300


def is_yolo(name: str) -> bool:
    return bool(PUBLISHED.fullmatch(name)) or name.endswith((".pt", ".yaml", ".yml"))


@cache
def import_ultralytics() -> Any:
    """Import ultralytics without letting it change the process or write in the home folder."""
    with tempfile.TemporaryDirectory() as folder:
        borrowed = {"YOLO_CONFIG_DIR": folder, "YOLO_VERBOSE": "false", "OMP_NUM_THREADS": "1"}
        borrowed = {name: value for name, value in borrowed.items() if name not in os.environ}
        torch.get_num_threads()  # fixes the thread count before the variable can
        originals = Image.open, torch.save
        os.environ.update(borrowed)
        try:
            import ultralytics.nn.tasks
        finally:
            Image.open, torch.save = originals
            for name in borrowed:
                del os.environ[name]
    return ultralytics


def load_network(name: str) -> Any:
    """The network in a checkpoint, or for a YAML file one with the same random weights always."""
    tasks = import_ultralytics().nn.tasks
    path = local_path(name)
    if name.endswith((".yaml", ".yml")):
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            return tasks.DetectionModel(str(path or name), verbose=False)
    return tasks.load_checkpoint(str(path or published_file(name)))[0]


def published_file(name: str) -> Path:
    # Given a missing file, ultralytics itself would search GitHub for it.
    if not (published := PUBLISHED.fullmatch(name)):
        raise FileNotFoundError("there is no such file")
    return model_file(REPOSITORY, f"{published[1]}.pt", REVISION)


class Yolo:
    def __init__(self, engine: Engine) -> None:
        settings = engine.settings
        network = load_network(settings.detector).eval()
        from ultralytics.data.augment import LetterBox

        self._engine = engine
        self._names = network.names
        stride = max(int(network.stride.max()), 32)
        self._letterbox = LetterBox(
            settings.detector_size or settings.size, auto=True, stride=stride
        )
        trunk, self._boxes = split(network)
        example = torch.zeros(1, 3, 2 * stride, 3 * stride, dtype=torch.uint8)
        self._trunk = engine.fastest(trunk, example, any_size=True)
        self._boxes.to(engine.device).to(memory_format=torch.channels_last)

    def __call__(self, pictures: Sequence[Decoded]) -> list[tuple[Detection, ...]]:
        inputs = [torch.from_numpy(self._letterbox(image=picture.pixels)) for picture in pictures]
        found = map_by_shape(self._detect, inputs, self._engine.batch_size())
        return [
            self._detections(*candidates, padded.shape[:2], picture.pixels.shape[:2])
            for candidates, padded, picture in zip(found, inputs, pictures, strict=True)
        ]

    def _detect(self, batch: Tensor) -> list[Candidates]:
        """(B, H, W, 3) bytes to each picture's boxes that score above the threshold."""
        maps = self._trunk(batch.permute(0, 3, 1, 2))
        return self._boxes(maps, self._engine.settings.threshold or THRESHOLD)

    def _detections(
        self,
        boxes: Tensor,
        scores: Tensor,
        labels: Tensor,
        padded: Sequence[int],
        shape: Sequence[int],
    ) -> tuple[Detection, ...]:
        from torchvision.ops import batched_nms
        from ultralytics.utils.ops import scale_boxes

        kept = batched_nms(boxes, scores, labels, OVERLAP)[:MOST_DETECTIONS]
        shares = scale_boxes(padded, boxes[kept], shape) / torch.tensor([shape[1], shape[0]] * 2)
        rows = zip(labels[kept].tolist(), scores[kept].tolist(), shares.tolist(), strict=True)
        return tuple(Detection(self._names[label], score, tuple(box)) for label, score, box in rows)
