"""Label correction: majority vote, graph cut and the object forest."""
