# The distance to the nearest shape, redrawn every tick. Drag the shapes to see it change.
format: 1
description: Drag shapes about, and see the field of distances to them follow.
players: 4
background: "#10243c"
physics: {gravity: [0, 0], damping: 1.5}
camera: {height: 4, aspect: 1.6, fit: cover, turn: portrait}
layers: {solid: 1}
scripts:
  - use: Grab
  - {use: Guide, params: {screen: guide, keys: "Drag a shape. Each line is one distance from the nearest."}}

fields:
  nearest:
    cells: [480, 300]
    rect: [-3.2, -2, 3.2, 2]
    distance: {layers: [solid], far: 3}
    draw:
      range: [-0.5, 1.5]
      colors: ["#ff6a3d", "#ffe3a3", "#4fb3bf", "#1f5f8b", "#10243c"]
      contours: 0.1

entities:
  - name: walls
    children:
      - &wall {position: [0, 2.5], shape: {kind: box, size: [9, 1]}, color: transparent, collider: {}}
      - {<<: *wall, position: [0, -2.5]}
      - {<<: *wall, position: [3.7, 0], rotation_deg: 90}
      - {<<: *wall, position: [-3.7, 0], rotation_deg: 90}
  - name: orbit
    layer: solid
    body: {kind: kinematic, angular_velocity_deg: 20}
    children:
      - {color: transparent, shape: {kind: capsule, size: [1.3, 0.3]}, collider: {}}
      - {position: [0, 0.9], color: transparent, shape: {kind: circle, radius: 0.14}, collider: {}}
  - &loose
    name: box
    position: [-1.9, 0.5]
    rotation_deg: 20
    layer: solid
    color: transparent
    shape: {kind: box, size: [0.9, 0.7], corner_radius: 0.08}
    collider: {}
    body: {}
  - {<<: *loose, name: ball, position: [1.9, -0.7], shape: {kind: circle, radius: 0.42}}
  - {<<: *loose, name: plank, position: [1.8, 1.1], rotation_deg: -25, shape: {kind: box, size: [1, 0.2]}}

screens:
  - name: guide
    visible: false
    design: {width: 390, height: 390}
    elements:
      - {kind: text, name: controls, anchor: bottom-left, offset: [12, -10], size: [352, 26], font_size: 13,
         background: "#050b18b0", corner_radius: 13, blocks_pointer: false}
