from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest
from PIL import Image

from mfshve.data.readers import read_instances, read_relations
from pipeline import demo


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    demo.write(str(folder))
    return folder


@pytest.fixture(scope="module")
def parts(folder):
    return {file.stem: read_instances(str(file)) for file in folder.glob("*.jsonl")}


def test_splits_have_disjoint_described_relations_with_a_dozen_sentences_each(folder, parts):
    counts = [Counter(row.relation for row in parts[split]) for split in ("train", "val", "test")]
    assert [list(count.values()) for count in counts] == [[12] * 10, [12] * 5, [12] * 5]
    assert not any(one.keys() & other.keys() for one, other in combinations(counts, 2))
    known = read_relations(str(folder / "relations.json"))
    assert all(known[label].description for count in counts for label in count)
    texts = [row.text for part in ("train", "val", "test", "queries") for row in parts[part]]
    assert len(set(texts)) == len(texts)


def test_examples_cover_the_test_relations_and_share_no_picture_with_the_queries(parts):
    examples, queries = parts["examples"], parts["queries"]
    assert Counter(row.relation for row in examples) == {row.relation: 3 for row in parts["test"]}
    assert [row.relation for row in queries] == [None] * 5
    assert {row.image for row in examples} & {row.image for row in queries} == {None}


@pytest.mark.parametrize("split", ["train", "val", "test"])
def test_pictures_are_spread_thinly_enough_to_draw_episodes(parts, split):
    uses = Counter(row.image for row in parts[split])
    assert uses.pop(None) > 0
    assert max(uses.values()) <= 2


def test_the_pictures_are_few_small_distinct_and_all_used(folder, parts):
    used = {Path(row.image) for rows in parts.values() for row in rows if row.image}
    assert used == set(folder.glob("pictures/*"))
    assert len({path.read_bytes() for path in used}) == len(used) <= 14
    for path in used:
        with Image.open(path) as image:
            assert max(image.size) <= 320


def test_writing_again_repairs_what_differs_and_touches_nothing_else(folder):
    def state():
        return {path: (path.stat().st_ino, path.read_bytes()) for path in folder.rglob("*.*")}

    before, damaged = state(), folder / "val.jsonl"
    damaged.write_text("edited")
    demo.write(str(folder))
    after = state()
    assert after.pop(damaged)[1] == before.pop(damaged)[1]
    assert after == before
