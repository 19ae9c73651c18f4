"""The benchmark. `bench/run` starts it."""
