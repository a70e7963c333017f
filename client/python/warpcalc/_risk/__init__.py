"""Portfolio risk: positions, scenarios, and what is made of their sums."""
