"""Write a FewRel file again as JSON lines, each row with a photo drawn at random from a folder.

python -m benchmarks.unrelated_photos val_wiki.json PHOTOS val_wiki.jsonl
"""

import json
import random
import sys
from pathlib import Path

from mfshve.data.readers import read_instances


def main(source: str, folder: str, out: str) -> None:
    photos, rng = sorted(Path(folder).resolve().iterdir()), random.Random(0)
    with open(out, "w") as file:
        for row in read_instances(source):
            fields = {"text": row.text, "head": row.head_text, "tail": row.tail_text}
            fields |= {"head_start": row.head.start, "tail_start": row.tail.start}
            fields |= {"relation": row.relation, "image": str(rng.choice(photos))}
            print(json.dumps(fields), file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
