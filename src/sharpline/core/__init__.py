"""Numerics that know only positions, a coordinate and data shaped (batch, snapshots, samples)."""
