"""Any densities and any loss in the plane, by an iterated integral: along y, then across x.

``singularities`` reads from the formulas where they are not smooth, ``scales`` says where their
mass lies, and the ``integrand`` evaluates them. The ``partition`` cuts each vertical line at the
``switches`` of the best decision. ``events`` are the x at which the order of those cuts changes,
some of them at ``stationary`` points. A ``sweep`` integrates between the events, and checks the
search as it goes. ``integral`` repeats the sweep with more care until the digits settle.
"""
