"""Decoding pictures, detecting their objects and embedding them."""
