"""Find the structure that makes a problem smaller.

``blocks`` finds independent coordinates, ``constellation`` the distances between normal means, and
``factoring`` a product of two problems. Such patterns give only the error under the 0-1 loss, so
``plain_error`` tells which other sums follow from it.
"""
