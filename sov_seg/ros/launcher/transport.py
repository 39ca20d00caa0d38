"""What users are told about DDS."""

from sov_seg.core.files import share_folder

PROFILE = share_folder() / "config" / "fastdds.xml"
PROFILE_REMEDY = (
    "The driver publishes best effort, which loses large images unless it is started with "
    f"`sov-seg private`, or on a network with FASTRTPS_DEFAULT_PROFILES_FILE={PROFILE}"
)
