"""FewRel's files as corpora, for the scripts beside this one."""

from mfshve.data.corpus import Corpus
from mfshve.data.readers import read_instances, read_relations, relation_text
from mfshve.data.splits import split_relations

BERT = "google-bert/bert-base-uncased"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
CONFUSABLE = {
    *("P551", "P937", "P27"),  # residence, work location, citizenship
    *("P57", "P58", "P86"),  # director, screenwriter, composer
    *("P403", "P974"),  # mouth, tributary
    *("P176", "P178"),  # manufacturer, developer
    *("P159", "P740"),  # headquarters, place of formation
    *("P127", "P355"),  # owned by, subsidiary
    *("P1346", "P1923"),  # winner, participating team
}


def corpus(file: str, relations: str | None = None) -> Corpus:
    instances = read_instances(file)
    known = read_relations(relations) if relations else {}
    texts = {row.relation: relation_text(row.relation, known) for row in instances}
    return Corpus(instances, [None] * len(instances), texts)


def held_out(whole: Corpus, relations: int) -> tuple[Corpus, Corpus]:
    """Training and validation relations, divided as `mfshve run` does at seed 0."""
    splits = split_relations({"train": whole.rows, "test": []}, {"val": relations}, seed=0)
    return whole.of_relations(splits["train"]), whole.of_relations(splits["val"])


def confusable(whole: Corpus) -> tuple[Corpus, Corpus]:
    """The same, with validation relations that come in close groups, as real ones do."""
    return whole.of_relations(set(whole.rows) - CONFUSABLE), whole.of_relations(CONFUSABLE)
