"""The only downloader, with its limits and its address guard."""
