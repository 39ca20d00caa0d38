"""Trains the appearance network. Only this folder imports PyTorch."""
