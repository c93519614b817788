"""Analyses of more than two columns: covariates, screens, graphs and effects."""
