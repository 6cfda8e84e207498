import numpy as np
import pytest
import timm
import torch
import torchvision
from timm.models._hub import save_for_hf

from mfshve.vision.analyser import Analyser
from mfshve.vision.decode import decode, from_image
from mfshve.vision.settings import VisionSettings
from tests.support.tiny_vision import drawing, encoded

IMAGES = [drawing(0, (300, 200)), drawing(1, (181, 333))]


def embed(backbone, **options):
    settings = VisionSettings(backbone=str(backbone), **{"precision": "fp32", **options})
    analyser = Analyser(settings, detect=False, regions=True)
    found = analyser.analyse([from_image(image, settings) for image in IMAGES])
    vectors = np.stack([one.vector for one in found])
    assert (vectors.dtype, vectors.shape[1]) == (np.float32, analyser.dimension)
    return vectors, np.stack([one.regions for one in found])


def assert_near(ours, theirs, share=0.01):
    """Within a share of how far the pictures are from each other, which one constant is not."""
    theirs = theirs.detach().numpy()
    assert ours.shape == theirs.shape
    assert np.linalg.norm(ours - theirs) < share * np.linalg.norm(theirs[0] - theirs[1])


def timm_inputs(model, images=IMAGES):
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    return torch.stack([transform(image) for image in images])


@pytest.mark.parametrize(
    ("options", "share"),
    [
        ({"engine": "torch"}, 0.01),
        ({"engine": "openvino"}, 0.01),
        ({"precision": "bf16"}, 0.1),
        ({"precision": "bf16", "engine": "openvino"}, 0.1),
    ],
)
def test_a_timm_network_gives_its_own_output(tiny, options, share):
    model = timm.create_model(f"local-dir:{tiny.backbone}", pretrained=True).eval()
    vectors, regions = embed(tiny.backbone, **options)
    assert_near(vectors, model(timm_inputs(model)), share)
    assert_near(regions, model.forward_features(timm_inputs(model)).flatten(2).mT, share)


def test_a_timm_transformer_with_another_crop_gives_its_own_output(tmp_path):
    shape = {"embed_dim": 24, "depth": 1}
    model = timm.create_model("vit_tiny_patch16_224", num_classes=0, **shape).eval()
    model.pretrained_cfg = {**model.pretrained_cfg, "crop_mode": "squash"}
    save_for_hf(model, tmp_path, model_args=shape, safe_serialization=True)
    vectors, regions = embed(tmp_path)
    assert_near(vectors, model(timm_inputs(model)))
    assert regions.shape == (2, 196, 24)


@pytest.mark.parametrize("name", ["torchvision/resnet18", "ResNet18_Weights.IMAGENET1K_V1"])
def test_torchvision_weights_give_torchvisions_own_output(name, monkeypatch):
    weights = torchvision.models.ResNet18_Weights.IMAGENET1K_V1
    model = torchvision.models.resnet18().eval()
    state = model.state_dict()
    monkeypatch.setattr(
        "torchvision.models._api.load_state_dict_from_url",
        lambda url, **_: {weights.url: state}[url],
    )
    model.fc = torch.nn.Identity()
    vectors, regions = embed(name, engine="torch")
    assert_near(vectors, model(torch.stack([weights.transforms()(image) for image in IMAGES])))
    assert regions.shape == (2, 49, 512)


@pytest.mark.parametrize("family", ["ViT", "Dinov2"])
def test_a_transformers_network_gives_its_class_token_and_patches(family, tmp_path):
    import transformers

    config = getattr(transformers, f"{family}Config")(
        hidden_size=16, num_hidden_layers=1, num_attention_heads=2, image_size=48, patch_size=16
    )
    model = transformers.AutoModel.from_config(config).eval()
    processor = transformers.ViTImageProcessor(size={"height": 48, "width": 48})
    model.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    states = model(**processor(images=IMAGES, return_tensors="pt")).last_hidden_state
    vectors, regions = embed(tmp_path)
    assert_near(vectors, states[:, 0])
    assert_near(regions, states[:, 1:])


@pytest.mark.slow
def test_the_default_backbone_compiled_equals_timm_also_on_a_large_photo():
    settings = VisionSettings()
    images = [*IMAGES, drawing(2, (3001, 2003))]
    decoded = [decode(encoded(image, quality=100, subsampling=0), settings) for image in images]
    analyser = Analyser(settings, detect=False)
    ours = torch.tensor(np.stack([found.vector for found in analyser.analyse(decoded)]))
    model = timm.create_model(f"hf-hub:{settings.backbone}", pretrained=True, num_classes=0).eval()
    assert torch.cosine_similarity(ours, model(timm_inputs(model, images))).min() > 0.99
    np.testing.assert_allclose(analyser.analyse(decoded[1:2])[0].vector, ours[1], atol=1e-4)
