from .._encoding import encodable as encodable
