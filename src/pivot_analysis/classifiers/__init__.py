"""Learned classifiers: the logistic and CNN baselines, and the judge of rewrites."""
