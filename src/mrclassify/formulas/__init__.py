"""The methods' mathematics, as pure functions."""
