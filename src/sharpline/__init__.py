"""Frequencies and directions of arrival from short, noisy data, beyond the FFT's resolution."""

__version__ = "0.1.0"
