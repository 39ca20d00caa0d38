"""The topics on which a recorded walk keeps what the wearer was told.

They are under `recorded/`, so that playing the bag to a running graph sends it no old warnings.
"""

PREFIX = "recorded/sov_seg/"
HAZARDS, GUIDANCE, EVENTS = "hazards", "guidance", "events"
STATUS, WARNED = "status", "warned"
PICTURE = "picture/compressed"
CONFIG, VERSION = "config", "version"

# Enough to see what a warning was about, for a few hundred megabytes an hour.
PICTURE_HZ = 5
