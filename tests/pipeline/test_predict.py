import csv
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mfshve import RelationExtractor
from pipeline.predicting import labelling
from tests.support import tiny_text
from tests.support.commands import mfshve, read_lines

EXAMPLES = tiny_text.rows(tiny_text.VERBS[:4], 5, seed=3)
ROWS = [{"id": f"{n:03}"} | row for n, row in enumerate(tiny_text.rows(tiny_text.VERBS[:6], 4))]


@pytest.fixture
def predict(trained, tmp_path):
    examples = tiny_text.write_rows(tmp_path / "examples.jsonl", EXAMPLES)

    def run(rows, out, *more, fails=False):
        source = (
            tiny_text.write_rows(tmp_path / "in.jsonl", rows) if isinstance(rows, list) else rows
        )
        files = [source, "--examples", examples, "--out", tmp_path / out]
        return mfshve("predict", trained, *files, "predict.part_rows=5", *more, fails=fails).stderr

    return run


def agrees_with_the_api(written, trained):
    expected = RelationExtractor.load(trained).fit(EXAMPLES).predict(ROWS)
    assert {p.relation for p in expected} > {None, "likes"}
    for line, row, p in zip(written, ROWS, expected, strict=True):
        score = pytest.approx(p.score, abs=2e-4)
        assert line == row | {"predicted": p.relation, "score": score, "status": "ok"}


def test_the_command_agrees_with_the_api_row_for_row(predict, trained, tmp_path):
    assert "leave-one-out accuracy: " in predict(ROWS, "out.jsonl")
    agrees_with_the_api(read_lines(tmp_path / "out.jsonl"), trained)
    assert not list(tmp_path.glob(".*"))


def test_on_ray_too(predict, trained, tmp_path, private_ray):
    predict(ROWS, "out.parquet", "predict.local_rows=0")
    agrees_with_the_api(pq.read_table(tmp_path / "out.parquet").to_pylist(), trained)


def test_a_bad_row_gets_a_status_and_costs_no_other(predict, tmp_path):
    lines = [
        json.dumps(ROWS[0]),
        "{broken",
        json.dumps(ROWS[1] | {"head": "Ann"}),
        json.dumps(ROWS[2]),
    ]
    (tmp_path / "bad.jsonl").write_text("\n".join(lines))
    assert "bad.jsonl, line 3" in predict(tmp_path / "bad.jsonl", "out.jsonl")
    statuses = [line["status"] for line in read_lines(tmp_path / "out.jsonl")]
    assert statuses == ["ok", "malformed", "entity_not_found", "ok"]


def test_csv_keeps_columns_overwrites_none_and_holds_no_formula(predict, tmp_path):
    predict([ROWS[0] | {"Score": -1.5, "note": "=1+1"}, ROWS[1] | {"late": "é"}], "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        first, second = csv.DictReader(file)
    assert list(first) == [*ROWS[0], "Score", "note", "late", "predicted", "mfshve_score", "status"]
    assert (first["id"], first["Score"], first["note"], second["late"]) == (
        "000",
        "-1.5",
        "'=1+1",
        "é",
    )


def test_parquet_holds_columns_of_mixed_kinds_as_text(predict, tmp_path):
    predict([ROWS[0] | {"n": 1, "x": 1}, ROWS[1] | {"n": 2.5, "x": "a"}], "out.parquet")
    table = pq.read_table(tmp_path / "out.parquet")
    assert (table["n"].type, table["x"].to_pylist()) == (pa.float64(), ["1", "a"])


def test_a_broken_off_run_resumes_with_no_row_lost_or_doubled(
    predict, trained, tmp_path, monkeypatch
):
    def breaking(extractor, parts, allow_none):
        yield from labelling.label_here(extractor, parts[:2], allow_none)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("pipeline.predicting.label_here", breaking)
        predict(ROWS, "out.jsonl", fails=True)
    assert not (tmp_path / "out.jsonl").exists()
    assert "2 of 5 parts are done" in predict(ROWS, "out.jsonl")
    agrees_with_the_api(read_lines(tmp_path / "out.jsonl"), trained)


def test_a_limit_gives_a_trial(predict, tmp_path):
    predict(ROWS, "out.jsonl", "--limit", 7, "--no-none")
    assert [bool(line["predicted"]) for line in read_lines(tmp_path / "out.jsonl")] == [True] * 7


def test_what_would_lose_data_or_label_nothing_is_refused(predict):
    assert "also an input" in predict(ROWS, "in.jsonl", fails=True)
    assert "must end in" in predict(ROWS, "out.txt", fails=True)
    assert "--ner" in predict([{"text": "no entities"}], "out.csv", fails=True)
