"""The `vision` section of the config."""

from mfshve.settings import Settings


class VisionSettings(Settings):
    detector: str = "yolo11n"
    backbone: str = "timm/resnet18.a1_in1k"
