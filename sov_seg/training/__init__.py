"""Fits the forests and priors of a model."""
