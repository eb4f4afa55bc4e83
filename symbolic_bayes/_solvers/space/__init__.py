"""Problems in several dimensions: quadric boundaries, regions, and the methods for the error."""
