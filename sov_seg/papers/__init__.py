"""The experiments of the two papers, on the data at hand."""
