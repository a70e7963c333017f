"""Finds a book of options in a frame, such as an exchange's chain."""
