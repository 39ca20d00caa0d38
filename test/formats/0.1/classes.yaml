# The default class set. Id 0 is always "undecided".
# `covers` names the standard classes that a class stands for; colours are RGB.
classes:
  - {id: 1, name: road, colour: [128, 64, 128], covers: [road]}
  - {id: 2, name: pavement, colour: [244, 35, 232], covers: [pavement]}
  - {id: 3, name: terrain, colour: [152, 251, 152], covers: [terrain]}
  - {id: 4, name: small_static, colour: [255, 140, 0], covers: [small_static]}
  - {id: 5, name: vehicle, colour: [20, 60, 230], covers: [vehicle]}
  - {id: 6, name: person, colour: [255, 0, 30], covers: [person]}
  - {id: 7, name: tall_thin, colour: [255, 235, 0], covers: [tall_thin]}
  - {id: 8, name: building, colour: [150, 140, 125], covers: [building]}
  - {id: 9, name: vegetation, colour: [50, 130, 20], covers: [vegetation]}
  - {id: 10, name: sky, colour: [90, 190, 240], covers: [sky]}
# The first layer chooses a group, the second a class within it.
groups:
  ground: [road, pavement, terrain]
  small: [small_static, vehicle, person]
  tall: [tall_thin, building, vegetation]
  sky: [sky]
