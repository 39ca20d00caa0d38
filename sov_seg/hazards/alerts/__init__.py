"""What the wearer is told: the hazards in their path, and whether that path has been seen."""
