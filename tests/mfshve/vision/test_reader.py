import threading
from itertools import count, islice

import numpy as np

from mfshve.vision import reader
from mfshve.vision.analyser import Analyser
from mfshve.vision.decode import content_id, decode
from mfshve.vision.reader import PictureReader
from tests.support.tiny_vision import drawing, encoded


def test_pictures_and_statuses_come_in_order(tiny):
    files = [encoded(drawing(seed), "PNG") for seed in range(3)]
    sources = [files[0], b"<html>", files[1], files[1], drawing(9, (8, 8)), files[2], drawing(0)]
    found = PictureReader(tiny.model_copy(update={"batch_size": 2})).read(sources)
    assert (found[1], found[4]) == ("unreadable", "tiny")
    expected = Analyser(tiny).analyse([decode(file, tiny) for file in files])
    for place, file in {0: 0, 2: 1, 3: 1, 5: 2, 6: 0}.items():
        np.testing.assert_allclose(found[place].vector, expected[file].vector, atol=1e-4)
        assert found[place].detections == expected[file].detections
    assert found[5].id == content_id(files[2])


def test_an_endless_stream_is_read_one_batch_ahead(tiny):
    seeds = count()
    pictures = PictureReader(tiny.model_copy(update={"batch_size": 2})).stream(map(drawing, seeds))
    assert len(list(islice(pictures, 2))) == 2
    assert next(seeds) == 4


def test_the_next_batch_is_decoded_while_the_networks_work(tiny, monkeypatch):
    files = [encoded(drawing(seed)) for seed in range(2)]
    second_started, analyse = threading.Event(), Analyser.analyse

    def watched_decode(content, settings):
        if content == files[1]:
            second_started.set()
        return decode(content, settings)

    def waiting_analyse(self, decoded):
        assert second_started.wait(60)
        return analyse(self, decoded)

    monkeypatch.setattr(reader, "decode", watched_decode)
    monkeypatch.setattr(Analyser, "analyse", waiting_analyse)
    assert len(PictureReader(tiny.model_copy(update={"batch_size": 1})).read(files)) == 2
