"""Every conversion of what users hand us: numbers, text, labels, tables and points."""
