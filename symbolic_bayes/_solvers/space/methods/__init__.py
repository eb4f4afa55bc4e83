"""The methods that find an error in several dimensions, one file or folder each."""
