"""The commands of `tertium`. Each imports what is slow to load only when it runs."""
