"""Classes whose point is one whole vector, so that its size can be a symbol."""
