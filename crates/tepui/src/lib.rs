//! Exact density-based clustering.
