"""What an explanation is, and its score: atoms, amplitudes, noise and the prior."""
