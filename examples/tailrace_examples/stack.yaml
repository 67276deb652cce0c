# Bricks under gravity. Pick up the ball and throw it at them.
format: 1
description: Throw a ball at a stack of bricks, and build them up again.
players: 4
background: "#141a26"
camera: {position: [0, 2.7], height: 7, aspect: 1.7, fit: contain}
scripts:
  - use: Grab
  - {use: Guide, params: {screen: guide, keys: "Drag the ball, and throw it at the bricks."}}

sounds:
  clack: {synth: [{wave: noise, frequency_hz: 2200, duration_s: 0.04, volume: 0.3}, {wave: triangle, frequency_hz: 340, duration_s: 0.08, volume: 0.3}], pitch: [0.8, 1.25]}
  thud: {synth: {frequency_hz: 130, slide_to_hz: 70, duration_s: 0.18, volume: 0.6}}

entities:
  - name: room
    children:
      - &wall {position: [0, -10], color: "#222b3d", shape: {kind: box, size: [52, 20]}, collider: {elasticity: 1}}
      - {<<: *wall, position: [-15.8, 0], rotation_deg: 90}
      - {<<: *wall, position: [15.8, 0], rotation_deg: 90}
      - {<<: *wall, position: [0, 16]}
  - name: shelf
    position: [-4.1, 2.6]
    color: "#3a4763"
    shape: {kind: capsule, size: [2, 0.16]}
    collider: {}
  - name: ball
    position: [-4.1, 4.4]
    color: "#f2f7ff"
    shape: {kind: circle, radius: 0.45}
    collider: {elasticity: 0.5, sound: thud}
    body: {density: 4}
    children: [{position: [0.18, 0.1], shape: {kind: circle, radius: 0.12}, color: "#b9cbe8"}]
  - name: bricks
    position: [1.6, 0]
    children:
      - &brick
        position: [-2.10, 0.25]
        color: "#ef6f6c"
        shape: {kind: box, size: [0.8, 0.5], corner_radius: 0.06}
        collider: {sound: {play: clack, threshold: 0.15}}
        body: {}
      - {<<: *brick, position: [-1.26, 0.25]}
      - {<<: *brick, position: [-0.42, 0.25]}
      - {<<: *brick, position: [0.42, 0.25]}
      - {<<: *brick, position: [1.26, 0.25]}
      - {<<: *brick, position: [2.10, 0.25]}
      - {<<: *brick, position: [-1.68, 0.75], color: "#f4a259"}
      - {<<: *brick, position: [-0.84, 0.75], color: "#f4a259"}
      - {<<: *brick, position: [0.00, 0.75], color: "#f4a259"}
      - {<<: *brick, position: [0.84, 0.75], color: "#f4a259"}
      - {<<: *brick, position: [1.68, 0.75], color: "#f4a259"}
      - {<<: *brick, position: [-1.26, 1.25], color: "#f4d35e"}
      - {<<: *brick, position: [-0.42, 1.25], color: "#f4d35e"}
      - {<<: *brick, position: [0.42, 1.25], color: "#f4d35e"}
      - {<<: *brick, position: [1.26, 1.25], color: "#f4d35e"}
      - {<<: *brick, position: [-0.84, 1.75], color: "#5bc0a8"}
      - {<<: *brick, position: [0.00, 1.75], color: "#5bc0a8"}
      - {<<: *brick, position: [0.84, 1.75], color: "#5bc0a8"}
      - {<<: *brick, position: [-0.42, 2.25], color: "#4f9dde"}
      - {<<: *brick, position: [0.42, 2.25], color: "#4f9dde"}
      - {<<: *brick, name: top, position: [0.00, 2.75], color: "#8d7be0"}

screens:
  - name: guide
    visible: false
    design: {width: 390, height: 390}
    elements:
      - {kind: text, name: controls, anchor: bottom-left, offset: [12, -10], size: [256, 26], font_size: 13,
         background: "#050b18b0", corner_radius: 13, blocks_pointer: false}
