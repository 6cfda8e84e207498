"""What several of the baselines have in common. Nothing here is a model by itself."""
