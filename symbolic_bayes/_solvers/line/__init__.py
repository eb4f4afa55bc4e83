"""One dimension: the upper envelope of weighted densities, its masses, and case splits over parameters."""
