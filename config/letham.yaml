# Letham, Robertson and Connor: four regions from the three elementary detectors, without forests.
/**/ground:
  ros__parameters:
    level_camera: true
/**/classifier:
  ros__parameters:
    model: letham
/**/smoothing:
  ros__parameters:
    sky_detector: true
    prior_strength: 1.0
    switching_odds: 1.0
