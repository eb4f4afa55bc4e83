"""The classes that exist only in several dimensions: elliptical laws, and typed formulas."""
