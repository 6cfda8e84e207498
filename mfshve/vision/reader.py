"""From files' bytes or open images to `Picture`s, in one process."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice

import torch
from PIL import Image

from mfshve.vision.analyser import Analyser
from mfshve.vision.decode import BadPicture, Decoded, Status, content_id, decode, from_image
from mfshve.vision.picture import Picture
from mfshve.vision.settings import VisionSettings

Source = bytes | Image.Image
Outcome = tuple[str, Decoded] | Status


class PictureReader:
    def __init__(
        self,
        settings: VisionSettings,
        *,
        detect: bool = True,
        regions: bool = False,
        device: torch.device | str | None = None,
    ) -> None:
        self._settings = settings
        self._analyser = Analyser(settings, detect=detect, regions=regions, device=device)

    def read(self, sources: Iterable[Source]) -> list[Picture | Status]:
        """For each source, in order, its picture or the status that says why there is none."""
        return list(self.stream(sources))

    def stream(self, sources: Iterable[Source]) -> Iterator[Picture | Status]:
        """As `read`, holding two batches at most: one in the networks, the next being decoded."""
        remaining = iter(sources)
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:

            def start() -> list[Future[Outcome]]:
                batch = list(islice(remaining, self._settings.batch_size))
                # An open image must not be loaded by two threads, so each object is decoded once.
                distinct = {id(source): source for source in batch}
                jobs = {key: pool.submit(self._decode, source) for key, source in distinct.items()}
                return [jobs[id(source)] for source in batch]

            ahead = start()
            while ahead:
                outcomes = [job.result() for job in ahead]
                ahead = start()
                yield from self._analyse(outcomes)

    def _decode(self, source: Source) -> Outcome:
        try:
            if isinstance(source, Image.Image):
                decoded = from_image(source, self._settings)
                return content_id(decoded.signature + decoded.pixels.tobytes()), decoded
            return content_id(source), decode(source, self._settings)
        except BadPicture as bad:
            return bad.status

    def _analyse(self, outcomes: list[Outcome]) -> list[Picture | Status]:
        usable = dict(outcome for outcome in outcomes if not isinstance(outcome, str))
        pictures = {}
        for key, found in zip(usable, self._analyser.analyse(list(usable.values())), strict=True):
            assert found.vector is not None
            pictures[key] = Picture(key, found.vector, found.detections, found.regions)
        return [item if isinstance(item, str) else pictures[item[0]] for item in outcomes]
