"""The one reading layer: users' files in, batches of rows out."""
