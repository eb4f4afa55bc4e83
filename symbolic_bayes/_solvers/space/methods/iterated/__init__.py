"""Any densities and any loss in the plane, by an iterated integral: along y, then across x.

``singularities`` reads from the formulas where they are not smooth, ``scales`` says where their
mass lies, and the ``integrand`` evaluates them. The ``partition`` cuts each vertical line at the
``switches`` of the best decision, which ``normal_search`` makes sure of if all the ``components``
are normal, and ``sections`` integrates along it, in doubles with a ``correction`` for the last
digits. The plane falls into ``strips`` in which those cuts keep their order; some of their edges
are at ``stationary`` points. A ``sweep`` integrates across the strips. ``integral`` repeats the
sweep with more care until the digits settle, and allows for the mass on which ``ties`` to rounding
hide the best decision, and for that beside a ``steep`` boundary.
"""
