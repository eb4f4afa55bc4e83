"""Any classes in the plane: a numerical search for the boundaries, and a double integral between them."""
