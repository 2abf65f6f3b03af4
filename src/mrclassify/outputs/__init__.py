"""Predictions and reports as users receive them."""
