"""Evaluate a class at what users give: exactly at one point, and in doubles on an array."""
