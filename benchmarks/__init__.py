"""Measurements of accuracy, speed and load. Not installed."""
