import subprocess
import sys

import pandas as pd
import pytest

from mfshve import RelationExtractor, UserError
from mfshve.deciding.none_rule import shipped
from tests.support import tiny_text, tiny_vision

VERBS = tiny_text.VERBS[:4]
EXAMPLES, QUERIES = tiny_text.rows(VERBS, 5, seed=3), tiny_text.rows(VERBS, 10, seed=4)
STRANGERS = tiny_text.rows(tiny_text.VERBS[4:], 3, seed=5)


@pytest.fixture
def extractor(trained):
    return RelationExtractor.load(trained, precision="fp32")


@pytest.fixture
def seeing(trained, tmp_path):
    return RelationExtractor.load(trained, vision=tiny_vision.tiny_settings(tmp_path))


def share_right(predictions, rows):
    return sum(p.relation == r["relation"] for p, r in zip(predictions, rows, strict=True)) / len(
        rows
    )


def with_photos(rows, scene_of, start=0):
    """Each row gets its scene, at a size of its own so that no two are the same file."""
    return [
        row | {"image": tiny_vision.drawing(scene_of(n, row), (160 + start + n, 120))}
        for n, row in enumerate(rows)
    ]


def test_it_labels_rows_and_says_none_to_strangers(extractor):
    predictions = extractor.fit(EXAMPLES).predict(QUERIES)
    assert share_right(predictions, QUERIES) > 0.8
    assert extractor.leave_one_out_accuracy > 80
    strangers = extractor.predict(STRANGERS)
    assert sum(p.relation is None for p in strangers) > 0.6 * len(STRANGERS)
    for p in predictions + strangers:
        own = p.scores[p.relation] if p.relation else 1 - sum(p.scores.values())
        assert p.score == pytest.approx(own)
    assert all(p.relation for p in extractor.predict(STRANGERS, allow_none=False))


def test_a_prediction_is_the_same_alone_and_for_any_order_of_examples(extractor):
    together = extractor.fit(EXAMPLES).predict(QUERIES + STRANGERS)[-1]
    [alone] = extractor.predict(STRANGERS[-1:])
    assert alone.scores == pytest.approx(together.scores, abs=1e-4)
    [reordered] = extractor.fit(EXAMPLES[::-1]).predict(STRANGERS[-1:])
    assert reordered.scores == pytest.approx(together.scores, abs=1e-4)


def test_unequal_examples_and_relations_known_only_by_description(extractor):
    described = {verb: f"the {verb} the" for verb in VERBS}
    for examples in (EXAMPLES[:6], []):
        predictions = extractor.fit(examples, described).predict(QUERIES, allow_none=False)
        assert share_right(predictions, QUERIES) > 0.75


@pytest.mark.parametrize("count", [1, 5])
def test_a_single_relation(extractor, count):
    predictions = extractor.fit(EXAMPLES[:count]).predict(QUERIES)
    assert sum(p.relation == "likes" for p in predictions[:10]) >= 7
    assert sum(p.relation is None for p in predictions[10:]) >= 20


def test_examples_of_none_draw_their_like_away(extractor):
    def chance_of_none():
        return sum(1 - sum(p.scores.values()) for p in extractor.predict(QUERIES[:10])) / 10

    others = tiny_text.rows(VERBS[:2], 8, seed=6)
    extractor.fit(others)
    before = chance_of_none()
    extractor.fit(others + [row | {"relation": "none"} for row in EXAMPLES[:5]])
    assert extractor.relations == ["likes", "owns"]
    assert chance_of_none() > before + 0.1


def test_data_frames_and_files_give_what_dicts_give(extractor, tmp_path):
    expected = extractor.fit(EXAMPLES).predict(QUERIES)
    assert extractor.fit(pd.DataFrame(EXAMPLES)).predict(pd.DataFrame(QUERIES)) == expected
    tiny_text.write_rows(tmp_path / "queries.jsonl", QUERIES)
    assert extractor.predict(tmp_path / "queries.jsonl") == expected
    assert extractor.predict([]) == []


def test_mistakes_are_explained(extractor, trained):
    with pytest.raises(UserError, match="fit"):
        extractor.predict(QUERIES)
    with pytest.raises(UserError, match="Example 1 has no relation"):
        extractor.fit([EXAMPLES[0], EXAMPLES[1] | {"relation": None}])
    with pytest.raises(UserError, match=r"Did you mean 'vision\.detector'"):
        RelationExtractor.load(trained, vision={"detecter": "none"})
    rows = [QUERIES[0], QUERIES[1] | {"head": "nobody"}]
    with pytest.raises(UserError, match=r"Row 1.*nobody"):
        extractor.fit(EXAMPLES).predict(rows)
    assert [p.status for p in extractor.predict(rows, errors="status")] == [
        "ok",
        "entity_not_found",
    ]


def test_photos_count_for_a_text_only_model_when_they_part_the_examples(seeing, tmp_path):
    def rows(count, seed):
        mute = tiny_text.rows(["sends"], count, seed)
        labelled = [row | {"relation": f"r{n % 4}"} for n, row in enumerate(mute)]
        return with_photos(labelled, lambda n, row: n % 4, start=20 * seed)

    queries = rows(20, seed=1)
    predictions = seeing.fit(rows(12, seed=0)).predict(queries)
    assert "image" in seeing.evidence_weights
    assert share_right(predictions, queries) > 0.85

    seeing.save(tmp_path / "fitted")
    assert RelationExtractor.load(tmp_path / "fitted").predict(queries) == predictions


def test_unrelated_photos_weigh_nothing(seeing):
    expected = [p.scores for p in seeing.fit(EXAMPLES).predict(QUERIES)]
    seeing.fit(with_photos(EXAMPLES, lambda n, row: n))
    assert seeing.evidence_weights == {}
    assert [
        p.scores for p in seeing.predict(with_photos(QUERIES, lambda n, row: 50 + n))
    ] == expected


def test_a_missing_photo_is_an_answer_from_text_with_a_status(seeing, tmp_path):
    lost = QUERIES[0] | {"image": tmp_path / "absent.jpg"}
    [prediction] = seeing.fit(with_photos(EXAMPLES, lambda n, row: n)).predict([lost])
    assert (prediction.status, prediction.relation) == ("image_missing", "likes")
    with pytest.raises(UserError, match=r"absent\.jpg"):
        seeing.fit([lost])


def test_a_plain_encoder_needs_no_training(bert):
    [prediction] = RelationExtractor.load(bert).fit(EXAMPLES).predict(EXAMPLES[:1])
    assert prediction.relation == "likes"


def test_the_api_imports_neither_ray_nor_mlflow_nor_transformers(trained):
    script = (
        "import sys; from mfshve import RelationExtractor\n"
        f"RelationExtractor.load({trained!r}).fit({EXAMPLES!r}).predict({QUERIES[:1]!r})\n"
        "print(sorted({'ray', 'mlflow', 'pipeline', 'transformers'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


@pytest.mark.slow
def test_a_hub_model_proposes_pairs_for_rows_without_entities(trained):
    extractor = RelationExtractor.load(trained, ner="dslim/bert-base-NER", max_pairs=4).fit(
        EXAMPLES
    )
    rows = [{"text": "it rains"}, {"text": "Marie Curie left Warsaw for Paris."}, QUERIES[0]]
    nothing, *pairs, given = extractor.predict(rows)
    assert (nothing.status, given.row, given.relation) == ("no_pair", 2, "likes")
    assert [p.row for p in pairs] == [1] * 4
    assert ("Marie Curie", "Warsaw") in [(p.head, p.tail) for p in pairs]


@pytest.mark.parametrize("shots", [1, 4])
def test_a_lone_relation_is_told_from_everything_else(trained, shots):
    extractor = RelationExtractor.load(trained).fit(tiny_text.rows(tiny_text.VERBS[:1], shots))
    own, others = (
        [found.relation for found in extractor.predict(tiny_text.rows(verbs, 10, seed=3))]
        for verbs in (tiny_text.VERBS[:1], tiny_text.VERBS[1:6])
    )
    assert own.count(None) <= 2 and others.count(None) >= 40


@pytest.mark.parametrize("name", ["trained", "untrained"])
def test_every_shipped_rule_follows_the_scores(name):
    assert min(rule.scale for rule in shipped(name).values()) > 0.1
