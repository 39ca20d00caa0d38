# The default preset: every parameter keeps its declared default (docs/parameters.md).
