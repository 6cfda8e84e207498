"""The only downloader, with its limits and its address guard.

`download.download` gets a data file, and `pictures.fetch_pictures` gets pictures. Nothing is
imported here, so that reading the settings does not load an HTTP client.
"""
