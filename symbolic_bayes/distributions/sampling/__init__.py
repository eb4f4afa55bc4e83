"""Draw points of a class, in coordinates in which doubles can tell them apart."""
