"""Equally likely signals, whose symmetry leaves one integral or one sum, however many they are.

See Proakis and Salehi (2008), Digital Communications, sections 4.4 and 4.5.
"""
