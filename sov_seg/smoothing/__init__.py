"""Contextual smoothing and the elementary detectors of Letham, Robertson and Connor."""
