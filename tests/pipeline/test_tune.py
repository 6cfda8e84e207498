import json

import mlflow
import pandas as pd
import pytest
import yaml

from pipeline.tuning.trials import read_trials
from tests.support.commands import killed_afterwards, mfshve, toy_config, wait_until


def space(folder, content):
    (folder / "space.yaml").write_text(content)
    return folder / "space.yaml"


def test_a_sweep_crowns_its_best_trial_and_a_diverging_one_fails_alone(bert, private_ray, tmp_path):
    config = toy_config(tmp_path, bert)
    swept = space(tmp_path, "train.lr: [1.0e-6, 1.0e+30, 4.0e-3]")
    mfshve("tune", config, swept)
    out = tmp_path / "out"
    trials = pd.read_csv(out / "trials.csv")
    assert list(trials.state) == ["finished", "failed", "finished"]
    assert "diverged" in trials.error[1]
    best = trials.loc[trials.val_accuracy.idxmax()]
    assert yaml.safe_load((out / "best.yaml").read_text())["train"]["lr"] == best["train.lr"]
    assert (out / "plots/train.lr.png").read_bytes().startswith(b"\x89PNG")
    assert "Nothing left to do" in mfshve("run", out / "best.yaml").stderr
    assert "Sweeping" not in mfshve("tune", config, swept).stderr
    assert "--overwrite" in mfshve("tune", config, "curvature", fails=True).stderr

    client = mlflow.MlflowClient(f"sqlite:///{tmp_path}/mlflow.db")
    experiment = client.get_experiment_by_name("mfshve").experiment_id
    runs = sorted(client.search_runs([experiment]), key=lambda run: run.info.run_name)
    parent, *children = runs
    assert [run.info.status for run in runs] == ["FINISHED", "FINISHED", "FAILED", "FINISHED"]
    assert {run.data.tags["mlflow.parentRunId"] for run in children} == {parent.info.run_id}
    assert ["test/5-1/accuracy" in run.data.metrics for run in runs] == [True, False, False, False]


@pytest.mark.slow
def test_a_killed_sweep_repeats_no_trial_that_had_ended(bert, private_ray, tmp_path):
    config = toy_config(tmp_path, bert, train={"steps": 60}, tune={"trials": 8})
    swept = space(tmp_path, "train.lr: {low: 1.0e-5, high: 1.0e-2, log: true}\nseed: [1, 2]")

    def ended():
        return [trial for trial in read_trials(str(tmp_path / "out")) if trial.state != "running"]

    with killed_afterwards("pipeline", "tune", config, swept):
        wait_until(lambda: len(ended()) >= 2)
    before = ended()
    assert len(before) < 8
    mfshve("tune", config, swept)
    after = ended()
    assert len({json.dumps(trial.values) for trial in after}) == 8
    assert all(trial in after for trial in before)
    assert {trial.state for trial in after} == {"finished", "stopped"}


@pytest.mark.slow
def test_trials_with_several_workers_take_turns(bert, private_ray, tmp_path):
    config = toy_config(tmp_path, bert, train={"workers": 2}, tune={"trials": 2})
    mfshve("tune", config, space(tmp_path, "train.lr: {low: 1.0e-7, high: 1.0e-2, log: true}"))
    assert list(pd.read_csv(tmp_path / "out/trials.csv").state) == ["finished", "finished"]
