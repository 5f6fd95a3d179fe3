"""Predicting which customers will leave."""
