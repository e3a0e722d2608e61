"""How sure the best explanation is: errors, probabilities and broad components."""
