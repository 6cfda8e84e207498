"""Names and descriptions of relations."""

import re
from collections.abc import Mapping

from mfshve.data.instance import NO_RELATION, RelationText
from mfshve.data.readers.json_rows import parse_json
from mfshve.data.readers.sources import opened


def read_relations(source: str) -> dict[str, RelationText]:
    with opened(source) as stream:
        document = parse_json(stream.read(), source)
    return {
        label: RelationText(relation_text(label, {}).name, entry)
        if isinstance(entry, str)
        else RelationText(entry[0], "" if entry[1] == "No description defined" else entry[1])
        for label, entry in document.items()
    }


def relation_text(label: str, known: Mapping[str, RelationText]) -> RelationText:
    """What is known of a label, or else a name made from it, without its entity types."""
    if label in known:
        return known[label]
    if label == NO_RELATION:
        return RelationText("no relation")
    # Types come as a path (MNRE, NYT, a URI) or a prefix (TACRED); "and/or" is neither.
    name = re.sub(r"^(/.*/|\w+://.*[/#]|[a-z]+:(?=\S))", "", label.rstrip("/"))
    name = re.sub(r"(?<=[a-z])[A-Z](?![A-Z])", lambda hump: f" {hump[0].lower()}", name)
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return RelationText(" ".join(name.replace("_", " ").split()) or label)
