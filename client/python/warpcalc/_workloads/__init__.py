"""Each workload, from a method's arguments through its calls to its result."""
