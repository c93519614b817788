"""Simulated pairs of known structure."""
