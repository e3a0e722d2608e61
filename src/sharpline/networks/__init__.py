"""What training and inference share, in NumPy: inputs, decoding, model files and their execution."""
