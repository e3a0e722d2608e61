"""Long records and coloured noise: an FFT finds where to look, and the engine fits each narrow zone on its own."""
