"""What users call and get back. Only this layer knows hertz, degrees and metres."""
