"""Turning live objects into JSON and `.npy` files."""
