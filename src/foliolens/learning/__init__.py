"""Label tables, group folds, metrics, reports and model files."""
