"""Estimates of the error by importance sampling, with scrambled Sobol points.

``simulation`` chooses a ``Proposal``. The plain one is the mixture of the classes. A rare error
needs one that lies where classes overlap: ``tilts`` builds that from the ``means`` of normal laws,
Student laws or products, and ``fitting`` for any continuous laws. Both work on the ``parts`` of
mixtures.
"""
