"""Episodic training: one loop for every model, on one worker or many."""
