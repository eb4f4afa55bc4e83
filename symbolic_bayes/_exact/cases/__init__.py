"""Case splits over the signs of expressions in the parameters."""
