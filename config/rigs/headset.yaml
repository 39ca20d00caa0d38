# A rig file: how one headset is built and who wears it. Enter what a ruler gives, and let
# `sov-seg doctor --config FILE --out RIG` add the height, the IMU's mounting and the time offsets.
# Directions are the wearer's: forward, left and up.
/**/stereo:
  ros__parameters:
    # The LI-OV580 sends both eyes in one frame: the left in the luma bytes, the right in the chroma.
    # For a camera that puts them next to each other, write side_by_side and double `width:=`.
    layout: luma_chroma
    # The depth camera, from the left eye.
    depth_forward_m: 0.0
    depth_left_m: -0.06
    depth_up_m: 0.03
    depth_pitch_deg: 0.0
/**/ground:
  ros__parameters:
    # 0 finds it from the floor.
    camera_height_m: 0.0
    # The IMU, against the camera. All 0 means as TF says, or else x along the optical axis and z up.
    imu_roll_deg: 0.0
    imu_pitch_deg: 0.0
    imu_yaw_deg: 0.0
/**/hazards:
  ros__parameters:
    wearer_height_m: 1.75
    corridor_width_m: 0.8
