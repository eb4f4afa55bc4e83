"""The rule of least risk on the line: the upper envelope, its masses and its formulas."""
