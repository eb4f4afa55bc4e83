"""Classes whose point is one vector and not a list of coordinates, so that its size can be a symbol."""
