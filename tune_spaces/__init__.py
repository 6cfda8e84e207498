"""Search spaces for `mfshve tune`, as YAML files."""
