"""The SQL store: the one record of jobs, samples, keys and who did what."""
