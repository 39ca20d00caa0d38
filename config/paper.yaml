# Ferariu and Caraiman: five classes, features F1 to F7, two layers with grouping V1, and the
# corrections of their best configuration. Their system has no smoothing.
/**/classifier:
  ros__parameters:
    model: paper
/**/correction:
  ros__parameters:
    majority_vote: true
    object_forest: true
/**/smoothing:
  ros__parameters:
    enabled: false
