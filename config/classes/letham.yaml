# The four regions of Letham, Robertson and Connor, in their colours.
classes:
  - {id: 1, name: sky, colour: [60, 110, 240], covers: [sky]}
  - {id: 2, name: road, colour: [230, 40, 40], covers: [road]}
  - {id: 3, name: vegetation, colour: [50, 180, 50], covers: [terrain, vegetation]}
  - id: 4
    name: other
    colour: [240, 220, 40]
    covers: [pavement, small_static, vehicle, person, tall_thin, building]
