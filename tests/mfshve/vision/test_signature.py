from itertools import combinations

import pytest
from PIL import Image, ImageDraw

from mfshve.vision.decode import decode, from_image
from mfshve.vision.settings import VisionSettings
from mfshve.vision.signature import same_picture
from tests.support.tiny_vision import drawing, encoded


def sign(image):
    return from_image(image, VisionSettings()).signature


def sign_copy(image, scale):
    smaller = image.resize((round(image.width * scale), round(image.height * scale)))
    return decode(encoded(smaller, quality=70), VisionSettings()).signature


@pytest.mark.parametrize("seed", range(5))
def test_a_resized_and_recompressed_copy_is_the_same(seed):
    original = drawing(seed, (1000, 750))
    assert same_picture(sign(original), sign_copy(original, 0.5))


def test_a_change_to_the_scene_makes_another_picture():
    original = drawing(0, (640, 480))
    with_ball = original.copy()
    ImageDraw.Draw(with_ball).ellipse((300, 200, 324, 224), fill="white")
    others = [
        with_ball,
        original.convert("L"),
        original.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
        original.crop((30, 20, 640, 480)),
        original.resize((480, 480)),
        drawing(1, (640, 480)),
    ]
    assert not any(same_picture(sign(original), sign(other)) for other in others)


@pytest.mark.parametrize("banner", [False, True])
def test_screenshots_that_differ_in_their_text_stay_apart(banner):
    def page(text):
        image = Image.new("RGB", (640, 480), "white")
        pen = ImageDraw.Draw(image)
        if banner:
            pen.rectangle((0, 0, 640, 90), fill="navy")
        pen.text((40, 200), text, fill="black")
        return image

    assert not same_picture(sign(page("Ana Holm wins")), sign(page("Bo Lund loses")))


def test_real_photos_stay_apart_and_their_copies_do_not(real_data):
    files = sorted((real_data / "coco").rglob("*.jpg"))
    signatures = [sign(Image.open(file)) for file in files]
    assert not any(same_picture(*pair) for pair in combinations(signatures, 2))
    copies = [sign_copy(Image.open(file), 0.7) for file in files[:60]]
    assert sum(map(same_picture, signatures, copies)) >= 48
