import numpy as np
import pytest
import torch
from PIL import Image

from mfshve.vision.analyser import Analyser
from mfshve.vision.decode import from_image
from mfshve.vision.settings import VisionSettings
from tests.support.tiny_vision import LABELS, drawing


def assert_equals_pipeline(detector, images, **options):
    import transformers

    settings = VisionSettings(detector=detector, precision="fp32", **options)
    ours = Analyser(settings, embed=False).analyse([from_image(i, settings) for i in images])
    pipeline = transformers.pipeline("object-detection", detector)
    for image, analysis in zip(images, ours, strict=True):
        expected = sorted(pipeline(image, **options), key=lambda found: -found["score"])
        assert expected
        for found, wanted in zip(analysis.detections, expected, strict=True):
            assert found.label == wanted["label"]
            assert found.score == pytest.approx(wanted["score"], abs=1e-3)
            corners = np.clip(list(wanted["box"].values()), 0, image.size * 2)
            np.testing.assert_allclose(np.multiply(found.box, image.size * 2), corners, atol=1.1)


def test_a_detector_in_a_folder_gives_what_the_pipeline_gives(tmp_path):
    import transformers

    torch.manual_seed(0)
    config = transformers.YolosConfig(
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        image_size=[64, 64],
        num_detection_tokens=8,
        initializer_range=0.4,
        id2label=dict(enumerate(LABELS)),
    )
    transformers.YolosForObjectDetection(config).save_pretrained(tmp_path)
    size = {"shortest_edge": 64, "longest_edge": 128}
    transformers.YolosImageProcessor(size=size).save_pretrained(tmp_path)
    images = [drawing(0), drawing(1, (100, 180)), drawing(2)]
    assert_equals_pipeline(str(tmp_path), images, threshold=0.05)


@pytest.mark.slow
def test_detr_gives_what_the_pipeline_gives_on_a_real_photo():
    from matplotlib.cbook import get_sample_data

    photo = Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False))
    assert_equals_pipeline("facebook/detr-resnet-50", [photo])
