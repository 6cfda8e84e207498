import json
import tomllib
from pathlib import Path

import jsonschema
import ray
import yaml

ROOT = Path(__file__).parents[1]
CLUSTER = yaml.safe_load((ROOT / "cluster.yaml").read_text())


def test_cluster_yaml_fits_rays_schema():
    schema = Path(ray.__file__).parent / "autoscaler/ray-schema.json"
    jsonschema.validate(CLUSTER, json.loads(schema.read_text()))


def test_images_have_the_pinned_ray():
    pins = dict(
        line.split("==") for line in (ROOT / "constraints.txt").read_text().splitlines()[1:]
    )
    gpu = CLUSTER["available_node_types"]["gpu"]["docker"]["worker_image"]
    images = [CLUSTER["docker"]["head_image"], CLUSTER["docker"]["worker_image"], gpu]
    for text in (*images, (ROOT / "Dockerfile").read_text()):
        assert f"rayproject/ray:{pins['ray']}-py311-" in text


def test_the_runtime_env_has_every_dependency_but_ray():
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    shipped = yaml.safe_load((ROOT / "runtime-env.yaml").read_text())["pip"]
    assert shipped == [line for line in needed if not line.startswith("ray[")]
