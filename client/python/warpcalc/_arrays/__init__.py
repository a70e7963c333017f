"""Callers' lists, frames and tensors as NumPy's arrays, and back again."""
