"""Three or more normal classes in the plane: polygons if they share a covariance, and otherwise conics."""
