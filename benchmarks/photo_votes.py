"""What photos do for a model that was trained on text alone.

    python -m benchmarks.photo_votes MODEL ROWS.jsonl --examples 3 [key=value ...]

Each relation's examples are the rows of so many of its photos, and the other photos' rows are
labelled, with the pictures and without. The keys, such as `store` and `vision.*`, are the config's.
"""

import argparse
import random
from dataclasses import replace
from statistics import mean

from benchmarks import fewrel
from pipeline.config import load_config
from pipeline.predicting.stored import extractor_on_store


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data")
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--examples", type=int, default=3)
    parser.add_argument("--max-rows", type=int)
    parser.add_argument("--draws", type=int, default=3)
    arguments = parser.parse_intermixed_args()
    extractor = extractor_on_store(arguments.model, load_config("default", arguments.overrides))
    corpus = fewrel.corpus(arguments.data).capped(arguments.max_rows, 0)
    for title, shown in (("with", lambda r: r), ("without", lambda r: replace(r, image=None))):
        accuracies = []
        for draw in range(arguments.draws):
            rng, examples, rows = random.Random(draw), [], []
            for positions in corpus.rows.values():
                own = [corpus.instances[position] for position in positions]
                photos = rng.sample(sorted({row.image for row in own}), arguments.examples)
                for row in own:
                    (examples if row.image in photos else rows).append(shown(row))
            found = extractor.fit(examples).predict(rows)
            accuracies.append(
                100 * mean(f.relation == r.relation for f, r in zip(found, rows, strict=True))
            )
        each = ", ".join(f"{accuracy:.1f}" for accuracy in accuracies)
        print(f"{title} photos: {mean(accuracies):.1f} ({each})", flush=True)


if __name__ == "__main__":
    main()
