"""The gate: rule on a candidate release, remember what was accepted, and tell CI about it."""
