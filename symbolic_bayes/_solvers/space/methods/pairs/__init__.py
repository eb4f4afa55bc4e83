"""Two normal classes in any dimension: their log ratio is a generalised chi-square variable."""
