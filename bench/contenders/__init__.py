"""How tepui and each peer do a job. Peers are imported in their own processes only."""
