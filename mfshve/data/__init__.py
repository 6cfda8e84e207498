"""Instances, their readers, relation splits and episodes."""
