"""Contracts to simulate: options with a product, dates and assets."""
