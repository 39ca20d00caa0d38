# The five classes of Ferariu and Caraiman, with their grouping V1. They have no sky.
classes:
  - {id: 1, name: ground, colour: [128, 64, 128], covers: [road, pavement, terrain]}
  - {id: 2, name: small_static, colour: [255, 140, 0], covers: [small_static, person]}
  - {id: 3, name: car, colour: [20, 60, 230], covers: [vehicle]}
  - {id: 4, name: tall_thin, colour: [255, 235, 0], covers: [tall_thin]}
  - {id: 5, name: tall_large, colour: [50, 130, 20], covers: [building, vegetation]}
groups:
  ground: [ground]
  small: [small_static, car]
  tall: [tall_thin, tall_large]
