"""Where two weighted densities meet: one rule a file, each returning a record of what it did."""
