"""Datasets, recipes, distillation, evaluation and export."""
