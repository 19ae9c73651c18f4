"""One module for each suite. Its `tables` function yields the tables as they are measured."""
