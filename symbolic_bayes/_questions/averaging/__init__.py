"""The mean error when parameters are drawn from laws, and the rule knows their values."""
