"""Problems in several dimensions.

``solution`` is the way in, or ``parametric`` if there are symbols. It splits the classes into
``groups`` by their support, and gives each, with its ``rule``, to the first of the ``methods`` that
applies, or else to ``estimation``. The methods share ``reduction``, ``patterns``, ``discrete`` and
``hellinger``. Regions are written out by ``conditions``, their boundaries named by ``kinds`` and
``quadrics``, and ``points`` are decided in arrays. ``events`` has the probabilities of other sets.
"""
