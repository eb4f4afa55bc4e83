"""Exact lists of the outcomes of discrete coordinates, for the methods that sum over them.

``lattice`` lists the values of one coordinate, ``outcomes`` those of several, and ``ratio`` sorts
them into the law of the likelihood ratio of two classes.
"""
