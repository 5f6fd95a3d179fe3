"""Load saved models, make inputs for them, and record what they answer."""

LOADED = "The file loaded."  # printed, to tell the host how far a run got before it crashed
