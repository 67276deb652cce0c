# A tank of water, seen from above. Stir it with the pointer, and throw things about.
format: 1
description: Stir dye through a tank of water, and throw things about in it.
players: 8
background: "#050b18"
layers: {obstacles: 1}
physics: {gravity: [0, 0], damping: 0.5}
camera: {height: 2.56, aspect: 1.6, fit: cover, turn: portrait}
scripts:
  - use: Grab
  - use: Stir
  - {use: Guide, params: {screen: guide, keys: "Drag to stir the water, or to throw what floats."}}

fields:
  obstacles:
    cells: [410, 256]
    rect: [-2.05, -1.28, 2.05, 1.28]
    distance: {layers: [obstacles], reach: 0.04}

fluids:
  water:
    cells: [410, 256]
    rect: [-2.05, -1.28, 2.05, 1.28]
    obstacles: obstacles
    vorticity: 0.3
    dye_fade: 0.28
    draw: {color: "#071228"}

entities:
  - name: walls
    children:
      - &wall {position: [0, 1.78], shape: {kind: box, size: [6, 1]}, color: transparent, collider: {elasticity: 1}}
      - {<<: *wall, position: [0, -1.78]}
      - {<<: *wall, position: [2.55, 0], rotation_deg: 90}
      - {<<: *wall, position: [-2.55, 0], rotation_deg: 90}

  - name: currents
    scripts:
      - {use: Swimmer, params: {hue_deg: 185, periods_s: [13, 8.3], phase: 0.1}}
      - {use: Swimmer, params: {hue_deg: 215, periods_s: [10.1, 12.7], phase: 0.6}}
      - {use: Swimmer, params: {hue_deg: 295, periods_s: [15.3, 6.9], phase: 0.35}}
      - {use: Swimmer, params: {hue_deg: 355, periods_s: [11.3, 9.7], phase: 0.82}}
    children:
      - position: [-1.1, 0]
        scripts: [{use: Whirl, params: {colors: ["#00c8ff", "#7c4dff"], radius: 0.85, speed: -0.8}}]
      - position: [1.1, 0]
        scripts: [{use: Whirl, params: {colors: ["#ff2e88", "#ffb81f"], radius: 0.85, speed: -0.8}}]

  - name: wheel
    layer: obstacles
    body: {kind: kinematic, angular_velocity_deg: 50}
    children:
      - &blade {shape: {kind: capsule, size: [0.62, 0.05]}, color: "#8fa6c8", collider: {elasticity: 0.5}}
      - {<<: *blade, rotation_deg: 90}
      - {shape: {kind: circle, radius: 0.07}, color: "#8fa6c8"}
      - {shape: {kind: circle, radius: 0.032}, color: "#101c36"}

  - &box
    name: box
    position: [-1.05, 0.42]
    rotation_deg: 12
    layer: obstacles
    color: "#f6f1e7"
    shape: {kind: box, size: [0.24, 0.24], corner_radius: 0.04}
    collider: {elasticity: 0.5}
    body: {}
    children: [{shape: {kind: box, size: [0.17, 0.17], corner_radius: 0.02}, color: "#ded3bd"}]
  - {<<: *box, name: box2, position: [1.48, -0.07], rotation_deg: 25}
  - {<<: *box, name: box3, position: [1.24, -0.63], rotation_deg: 25, scale: [0.75, 0.75]}
  - {<<: *box, name: box4, position: [-1.10, -0.11], rotation_deg: -22}
  - {<<: *box, name: box5, position: [0.68, -0.93], rotation_deg: 10, scale: [0.75, 0.75]}

  - &ball
    name: ball
    position: [1.1, -0.4]
    layer: obstacles
    color: "#f2f7ff"
    shape: {kind: circle, radius: 0.1}
    collider: {elasticity: 0.8}
    body: {}
    children: [{position: [0.04, 0.02], shape: {kind: circle, radius: 0.028}, color: "#b9cbe8"}]
  - {<<: *ball, name: ball2, position: [-1.70, 0.06]}
  - {<<: *ball, name: ball3, position: [-1.54, -0.63], scale: [0.7, 0.7]}
  - {<<: *ball, name: ball4, position: [-0.90, -0.96]}
  - {<<: *ball, name: ball5, position: [-0.78, 1.02], scale: [0.7, 0.7]}
  - {<<: *ball, name: ball6, position: [1.73, 0.69]}
  - {<<: *ball, name: ball7, position: [-1.50, 0.54], scale: [0.7, 0.7]}

  - &rod
    name: rod
    position: [0.70, 0.77]
    rotation_deg: 30
    layer: obstacles
    color: "#dfe9f7"
    shape: {kind: capsule, size: [0.4, 0.08]}
    collider: {elasticity: 0.5}
    body: {}
  - {<<: *rod, name: rod2, position: [-0.11, 0.98], rotation_deg: 21}

  # Beads are not on the obstacle layer: they only drift, and so show the current.
  - &bead
    position: [1.14, 0.24]
    color: "#ffffffd0"
    shape: {kind: circle, radius: 0.012}
    collider: {friction: 0, elasticity: 0.3}
    body: {carried_by: water}
  - {<<: *bead, position: [-0.57, -0.39]}
  - {<<: *bead, position: [-1.70, -0.18]}
  - {<<: *bead, position: [1.48, -0.75]}
  - {<<: *bead, position: [0.64, -0.64]}
  - {<<: *bead, position: [0.94, -0.16]}
  - {<<: *bead, position: [1.72, -1.02]}
  - {<<: *bead, position: [1.28, 0.97]}
  - {<<: *bead, position: [0.32, 1.02]}
  - {<<: *bead, position: [1.74, 0.21]}
  - {<<: *bead, position: [0.27, -0.93]}
  - {<<: *bead, position: [-0.46, 0.25]}
  - {<<: *bead, position: [-1.30, 0.18]}
  - {<<: *bead, position: [-0.66, -0.55]}
  - {<<: *bead, position: [0.39, 0.46]}
  - {<<: *bead, position: [-1.48, -0.92]}
  - {<<: *bead, position: [-1.37, 0.03]}
  - {<<: *bead, position: [1.67, -0.76]}
  - {<<: *bead, position: [0.41, -0.87]}
  - {<<: *bead, position: [-1.01, 0.85]}
  - {<<: *bead, position: [-0.31, -0.51]}
  - {<<: *bead, position: [0.82, 0.04]}
  - {<<: *bead, position: [1.56, 0.18]}
  - {<<: *bead, position: [-0.66, -0.74]}
  - {<<: *bead, position: [-1.50, -0.10]}
  - {<<: *bead, position: [-0.46, -0.93]}
  - {<<: *bead, position: [1.53, 0.48]}
  - {<<: *bead, position: [-1.30, 0.95]}
  - {<<: *bead, position: [-0.55, -0.85]}
  - {<<: *bead, position: [-0.09, -0.86]}
  - {<<: *bead, position: [-1.70, 0.33]}
  - {<<: *bead, position: [-1.35, -0.50]}
  - {<<: *bead, position: [0.98, 0.33]}
  - {<<: *bead, position: [-0.46, -0.73]}
  - {<<: *bead, position: [0.89, -0.32]}

screens:
  - name: guide
    visible: false
    design: {width: 390, height: 390}
    elements:
      - {kind: text, name: controls, anchor: bottom-left, offset: [12, -10], size: [292, 26], font_size: 13,
         background: "#050b18b0", corner_radius: 13, blocks_pointer: false}
