"""The `crawl` section of the config."""

from typing import Literal

from mfshve.settings import Settings


class CrawlSettings(Settings):
    source: Literal["none", "wikidata"] = "none"
    contact: str | None = None
    allow_private: bool = False
