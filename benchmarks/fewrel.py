"""FewRel's files as corpora, for the scripts beside this one."""

from mfshve.data.corpus import Corpus
from mfshve.data.readers import read_instances, read_relations, relation_text
from mfshve.data.splits import split_relations

BERT = "google-bert/bert-base-uncased"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def corpus(file: str, relations: str | None = None) -> Corpus:
    instances = read_instances(file)
    known = read_relations(relations) if relations else {}
    texts = {row.relation: relation_text(row.relation, known) for row in instances}
    return Corpus(instances, [None] * len(instances), texts)


def held_out(whole: Corpus, relations: int) -> tuple[Corpus, Corpus]:
    """Training and validation relations, divided as `mfshve run` does at seed 0."""
    splits = split_relations({"train": whole.rows, "test": []}, {"val": relations}, seed=0)
    return whole.of_relations(splits["train"]), whole.of_relations(splits["val"])
