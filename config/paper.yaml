# Ferariu and Caraiman: five classes, features F1 to F7, two layers with grouping V1, and the
# corrections of their best configuration. Their system has no smoothing.
/**/classifier:
  ros__parameters:
    model: paper
    min_confidence: 0.3
    ground_odds: 1.0
    raised_ground_odds: 1.0
/**/correction:
  ros__parameters:
    majority_vote: true
    object_forest: true
/**/smoothing:
  ros__parameters:
    enabled: false
