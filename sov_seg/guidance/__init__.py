"""Which way to walk: from the map around the wearer to go, unsure or stop, and a heading."""
