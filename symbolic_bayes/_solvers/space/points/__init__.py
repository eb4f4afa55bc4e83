"""Decisions and posteriors at arrays of points.

``classifier`` decides in doubles, and again more precisely wherever that is close. It reads
``log_densities``, or for normal classes ``normal_densities`` and then ``precise_normals``.
"""
