"""The default estimator: one model, one score that ranks its explanations, and one search. See docs/engine.md."""
