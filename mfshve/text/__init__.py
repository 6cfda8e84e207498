"""Tokenising, entity markup and the unpadded encoder."""
