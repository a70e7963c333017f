"""A book of options: its columns, dates, dividends and curves, and its requests."""
