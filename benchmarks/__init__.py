"""Times the product beside its peers. See docs/speed.md."""
