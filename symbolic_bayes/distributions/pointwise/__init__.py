"""Classes whose density is known only at points, so that their boundaries are scanned for."""
