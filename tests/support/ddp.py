"""Two training steps of every model, alone or as one of two DDP workers."""

import socket

import torch
import torch.distributed as dist

from mfshve.models import model_class, model_names
from mfshve.training.settings import TrainSettings
from mfshve.training.trainer import Trainer
from tests.support import tiny_text

LOOPBACK = socket.if_indextoname(1)


def updates(name: str, encoder: str, episodes: int) -> dict:
    """The weights after two steps, with dropout off."""
    corpus = tiny_text.corpus(tiny_text.VERBS[:8], pictures=True)
    known = model_class(name).Options.model_fields
    options = {key: 0 for key in ("dropout", "modality_dropout", "noise") if key in known}
    model = tiny_text.model_for(corpus, encoder, name, options=options)
    settings = TrainSettings(steps=2, lr=1e-2, episodes=episodes, precision="fp32")
    trainer = Trainer(model, corpus, None, settings, seed=0)
    for group in trainer.optimiser.param_groups:
        group["eps"] = 1e-2  # or Adam would blow rounding noise up to whole steps
    list(trainer.run())
    return model.state_dict()


def work(rank: int, encoder: str, folder: str) -> None:
    torch.set_num_threads(1)
    dist.init_process_group("gloo", init_method=f"file://{folder}/meet", rank=rank, world_size=2)
    torch.save({name: updates(name, encoder, 1) for name in model_names()}, f"{folder}/{rank}.pt")
    dist.destroy_process_group()
