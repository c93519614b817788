"""The simulator, and the fitting of shipped models and thresholds. Not installed."""
