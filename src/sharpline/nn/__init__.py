"""The networks in PyTorch, their training and their export. Estimating needs none of it."""
