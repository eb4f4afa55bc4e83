"""What SymPy lacks: exact numbers, safe parsing, nodes that keep their digits, and lazy constants."""
