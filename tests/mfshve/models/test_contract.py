"""What every model must do. A new file in mfshve/models is tested by being there."""

import pytest
import torch

from mfshve.data.corpus import Corpus
from mfshve.evaluation import Evaluator, Setting
from mfshve.inputs import Inputs, take
from mfshve.models import model_names
from mfshve.saved import SavedModel, load_model
from mfshve.training.settings import TrainSettings
from mfshve.training.trainer import Trainer
from tests.support import tiny_text

CORPUS = tiny_text.corpus(tiny_text.VERBS[:6], pictures=True)
VARIANTS = [(name, {}) for name in model_names()] + [
    ("mfs-hve", {"image_attention": False, "object_attention": False, "feature_attention": False}),
    ("mfs-hve", {"object_attention": False, "feature_attention": False}),
    ("mfs-hve", {"image_attention": False, "feature_attention": False}),
    ("mfs-hve-plus", {"object_attention": False, "prompt": False}),
    *(("gm-gen", {"variant": variant}) for variant in ("add-base", "add-gen", "gm-cls")),
]


@pytest.fixture(params=VARIANTS, ids=str)
def model(request, bert):
    name, options = request.param
    return tiny_text.model_for(CORPUS, bert, name, options=options)


def evaluator_of(model, corpus=CORPUS):
    return Evaluator(model, Inputs(model, corpus), precision="fp32")


def batch_of(model):
    evaluator = evaluator_of(model)
    return next(evaluator.batches(evaluator.draw(Setting(5, 3), 4)))


def close(found, expected):
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
@pytest.mark.parametrize("pictures", [CORPUS.pictures, [None] * len(CORPUS)], ids=["some", "none"])
def test_every_trainable_parameter_gets_a_finite_gradient(model, pictures, precision):
    """DDP hangs on one that gets none, even in a batch without pictures."""
    corpus = Corpus(CORPUS.instances, pictures, CORPUS.texts)
    settings = TrainSettings(shots=2, episodes=2, precision=precision)
    Trainer(model, corpus, None, settings, seed=0).objective.train()(range(2)).backward()
    for name, values in model.named_parameters():
        assert not values.requires_grad or values.grad.isfinite().all(), name


def test_it_learns_a_small_task(model):
    trainer = Trainer(model, CORPUS, None, TrainSettings(steps=60, ways=6, queries=2, lr=4e-3), 0)
    first, *_, last = trainer.run()
    evaluator = evaluator_of(trainer.finish(), tiny_text.corpus(tiny_text.VERBS[:6], seed=1))
    assert last.loss < first.loss / 2
    assert evaluator.measure(evaluator.draw(Setting(5, 1), 100))["accuracy"] > 70


def test_features_do_not_depend_on_batch_mates(model):
    together = evaluator_of(tiny_text.shaken(model)).features["accuracy"]
    for row in (0, 1, 17):
        alone = evaluator_of(model, CORPUS.select([row])).features["accuracy"]
        close(alone, take(together, torch.tensor([row])))


@torch.no_grad()
def test_scores_do_not_depend_on_other_queries_or_on_support_order(model):
    support, queries = batch_of(tiny_text.shaken(model))
    chances = model.logits(support, queries).softmax(-1)
    assert chances.shape == (4, 5, 5)
    alone = model.logits(support, {name: values[:, 2:3] for name, values in queries.items()})
    close(alone.softmax(-1), chances[:, 2:3])
    flipped = support._replace(
        features={name: values.flip(0, 1, 2) for name, values in support.features.items()},
        relations={name: values.flip(0, 1) for name, values in support.relations.items()},
    )
    asked = {name: values.flip(0) for name, values in queries.items()}
    close(model.logits(flipped, asked).flip(0, 2).softmax(-1), chances)


@torch.no_grad()
def test_a_masked_example_counts_for_nothing(model):
    support, queries = batch_of(tiny_text.shaken(model))
    fewer = {name: values[:, :, :2] for name, values in support.features.items()}
    expected = model.logits(support._replace(features=fewer, mask=support.mask[:, :, :2]), queries)
    support.mask[:, :, 2] = False
    close(model.logits(support, queries), expected)


@torch.no_grad()
def test_it_saves_and_loads(model, tmp_path):
    SavedModel(tiny_text.shaken(model)).save(str(tmp_path))
    loaded = load_model(str(tmp_path)).model
    close(loaded.logits(*batch_of(loaded)), model.logits(*batch_of(model)))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_gives_the_same_scores_and_can_train(model):
    expected = model.logits(*batch_of(model))
    found = model.cuda().logits(*batch_of(model))
    torch.testing.assert_close(found.cpu(), expected, atol=1e-2, rtol=1e-3)
    assert Trainer(model, CORPUS, None, TrainSettings(), seed=0).step(0).isfinite()
