"""Trained models and the file that holds them."""
