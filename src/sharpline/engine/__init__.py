"""The likelihood fit and the posterior behind `ml`, `bayes` and `auto`.

Inside the kernels, positions are centred and divided by the record's extent, so locations are in FFT bins.
"""
