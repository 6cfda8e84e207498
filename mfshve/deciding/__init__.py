"""From a model's logits to calibrated decisions, "none of them" included."""
