"""The blocking client's methods, a class for each workload. They are the package's manual."""
