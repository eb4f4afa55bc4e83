"""Three or more normal classes in the plane, when the largest weighted density wins.

With a shared covariance the regions are convex ``polygons``, whose ``sides`` are exact. Otherwise
they are bounded by ``conics``. Each boundary is then a ``quadratic`` set to 0, the ``arrangement``
orders them along vertical lines, and ``cells`` integrates between them. ``arcs`` are for drawing.
"""
