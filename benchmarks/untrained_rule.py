"""Fit the none rule that a plain encoder gets, on relations held out of FewRel's training file.

python -m benchmarks.untrained_rule train_wiki.json pid2name.json > mfshve/deciding/untrained.json
"""

import sys

from pydantic_core import to_json

from benchmarks import fewrel
from mfshve.deciding.calibrating import calibrate
from mfshve.evaluation import Evaluator, Setting
from mfshve.inputs import Inputs
from mfshve.saved import load_model


def main(train: str, relations: str) -> None:
    _, val = fewrel.held_out(fewrel.corpus(train, relations), 16)
    model = load_model(fewrel.BERT).model
    evaluator = Evaluator(model, Inputs(model, val.capped(30, 0)))
    for setting in (Setting(5, 0), Setting(5, 1), Setting(5, 5)):
        print(setting, evaluator.measure(evaluator.draw(setting, 500)), file=sys.stderr)
    print(to_json(calibrate(evaluator), indent=2).decode())


if __name__ == "__main__":
    main(*sys.argv[1:])
