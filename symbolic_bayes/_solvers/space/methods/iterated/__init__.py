"""Any classes in the plane: a numerical search for the boundaries, and a double integral between them.

A ``frame`` holds the densities and their ``edges``. A ``layout`` cuts vertical lines where ``contests``
change hands, ``walls`` are where the order of those cuts changes, and the ``integral`` checks both.
"""
