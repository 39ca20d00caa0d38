/**/stereo:
  ros__parameters:
    max_disparity: 128
    mode: auto
    layout: separate
    depth_forward_m: 0.0
    depth_left_m: 0.0
    depth_up_m: 0.0
    depth_roll_deg: 0.0
    depth_pitch_deg: 0.0
    depth_yaw_deg: 0.0
/**/ground:
  ros__parameters:
    camera_height_m: 1.65
    height_tolerance_m: 0.4
    max_slope_deg: 12.0
    max_carry_s: 10.0
    imu_roll_deg: 0.0
    imu_pitch_deg: 0.0
    imu_yaw_deg: 0.0
    level_camera: false
/**/hazards:
  ros__parameters:
    corridor_width_m: 0.8
    wearer_height_m: 1.75
    head_room_m: 0.2
    alert_range_m: 5.0
    object_range_m: 14.0
    approach_time_s: 4.0
    companion_range_m: 1.8
    memory_s: 20.0
/**/fusion:
  ros__parameters:
    working_pixels: 180000
    min_frames: 3
    trusted_range_m: 12.0
    memory_range_m: 20.0
    memory_points: 60000
    skip_when_still: false
    policy: full
    latency_budget_s: 0.4
/**/features:
  ros__parameters:
    superpixels: 1200
    compactness: 10.0
    network_interval_s: 0.05
/**/classifier:
  ros__parameters:
    majority_vote: false
    vote_with_confidence: true
    vote_area_px: 1500
    vote_valid_share: 0.2
    vote_contour_px: 4
    model: default
    layers: 2
    min_confidence: 0.4
    min_margin: 0.02
    min_depth_share: 0.0
    ground_odds: 0.2
    raised_ground_odds: 0.05
    near_only: false
    near_range_m: 10.0
/**/correction:
  ros__parameters:
    majority_vote: false
    vote_with_confidence: true
    vote_area_px: 1500
    vote_valid_share: 0.2
    vote_contour_px: 4
    graph_cut: false
    cut_cue: confidence
    cut_smoothness: 0.5
    cut_clique_length: 3
    cut_iterations: 3
    cut_border_px: 20
    cut_border_cue: 0.1
    cut_area_divisor: 10.0
    object_forest: false
    object_area_px: 500
    object_threshold: 0.8
/**/smoothing:
  ros__parameters:
    enabled: true
    context_weight: -1.0
    class_weights: ''
    switching_odds: 5.0
    prior_strength: 0.0
    scene: ''
    zones: ''
    sky_detector: false
    control_points: ''
    ndvi_threshold: 0.3
