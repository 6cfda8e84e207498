import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw
from torchvision.ops import box_iou

from benchmarks.vision import stand_in
from mfshve.vision import yolo
from mfshve.vision.analyser import Analyser
from mfshve.vision.decode import from_image
from mfshve.vision.settings import VisionSettings
from tests.support.tiny_vision import LABELS, drawing, save_yolo, untrained_yolo

COLOURS = ["red", "lime", "blue", "yellow"]
SIZE, STEPS = 96, 350


def scene(random, size):
    """A square whose colour is its class, with its box as shares of the picture."""
    image = Image.new("RGB", size, (114, 114, 114))
    label, side = random.integers(len(COLOURS)), random.uniform(0.28, 0.36) * max(size)
    corner = random.uniform(0, np.subtract(size, side))
    box = np.concatenate([corner, corner + side])
    ImageDraw.Draw(image).rectangle(box.tolist(), fill=COLOURS[label])
    return image, label, torch.tensor(box / (size * 2)).float()


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A small YOLO, trained with ultralytics' own loss until it finds the squares."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    model = untrained_yolo(head=[[[3], 1, "Detect", ["nc"]]]).train()
    model.args = yolo.import_ultralytics().utils.DEFAULT_CFG
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 0.2
    optimiser = torch.optim.Adam(model.parameters(), 0.01, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, total_iters=STEPS)
    random = np.random.default_rng(0)
    for _ in range(STEPS):
        images, labels, boxes = zip(*(scene(random, (SIZE, SIZE)) for _ in range(8)), strict=True)
        low, high = torch.stack(boxes).chunk(2, 1)
        batch = {
            "img": torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2) / 255,
            "batch_idx": torch.arange(8),
            "cls": torch.tensor(labels),
            "bboxes": torch.cat([(low + high) / 2, high - low], 1),
        }
        optimiser.zero_grad()
        model.loss(batch)[0].sum().backward()
        optimiser.step()
        schedule.step()
    torch.set_num_threads(threads)
    model.criterion = model.args = None
    return save_yolo(model, tmp_path_factory.mktemp("yolo") / "squares.pt")


def detect(settings, images):
    decoded = [from_image(image, settings) for image in images]
    return [found.detections for found in Analyser(settings, embed=False).analyse(decoded)]


def assert_equals_predict(settings, images):
    ours = detect(settings, images)
    assert any(ours)
    reference = yolo.import_ultralytics().YOLO(settings.detector)
    options = {"conf": settings.threshold} if settings.threshold else {}
    for image, found in zip(images, ours, strict=True):
        [result] = reference.predict(image, imgsz=settings.size, verbose=False, **options)
        torch.set_num_threads(1)
        boxes = result.boxes
        assert [d.label for d in found] == [result.names[int(label)] for label in boxes.cls]
        np.testing.assert_allclose([d.score for d in found], boxes.conf.cpu(), atol=2e-3)
        corners = np.reshape([d.box for d in found], (-1, 4))
        np.testing.assert_allclose(corners, boxes.xyxyn.cpu(), atol=2e-3)


@pytest.fixture
def scenes():
    random = np.random.default_rng(1)
    return [scene(random, size) for size in [(96, 96), (96, 50), (70, 96), (60, 45)] * 2]


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_a_trained_network_finds_the_squares(trained, scenes, precision):
    settings = VisionSettings(detector=trained, size=SIZE, precision=precision)
    found = detect(settings, [image for image, _, _ in scenes])
    for detections, (_, label, box) in zip(found, scenes, strict=True):
        assert detections[0].label == LABELS[label]
        assert box_iou(torch.tensor([detections[0].box]), box[None]) > 0.5


@pytest.mark.parametrize("engine", ["torch", "openvino"])
def test_a_trained_network_gives_what_predict_gives(trained, scenes, engine):
    settings = VisionSettings(detector=trained, size=SIZE, precision="fp32", engine=engine)
    assert_equals_predict(settings, [image for image, _, _ in scenes])


def test_boxes_at_every_level_and_edge_equal_predicts(tiny):
    crowded = tiny.model_copy(update={"threshold": 0.05})
    assert_equals_predict(crowded, [drawing(0, (128, 96)), drawing(1, (50, 128))])


def test_finding_nothing_is_no_error(tiny):
    assert detect(tiny.model_copy(update={"threshold": 0.9999}), [drawing(0)]) == [()]


@pytest.mark.slow
@pytest.mark.parametrize("family", ["yolo11n", "yolov8n", "yolo26n"])
def test_whole_architectures_equal_predict_when_compiled(family, tmp_path):
    # Noise, because on flat colours many cells tie, and ties have no order to compare.
    noise = Image.fromarray(np.random.default_rng(0).integers(256, size=(480, 640, 3), dtype="u1"))
    noise.save(tmp_path / "noise.png")
    detector = stand_in(f"{family}.yaml", [tmp_path / "noise.png"], tmp_path / "random.pt")
    settings = VisionSettings(detector=detector, precision="fp32")
    assert_equals_predict(settings, [noise, noise.crop((0, 0, 640, 416))])


def test_the_default_comes_from_a_pinned_revision(tiny, monkeypatch):
    asked = []
    monkeypatch.setattr(yolo, "model_file", lambda *what: asked.append(what) or tiny.detector)
    default = tiny.model_copy(update={"detector": VisionSettings().detector})
    assert detect(default, [drawing(0)]) == detect(tiny, [drawing(0)])
    [(repository, file, revision)] = asked
    assert (repository, file, len(revision)) == ("Ultralytics/YOLO11", "yolo11n.pt", 40)
