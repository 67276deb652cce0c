# Cross the meadow, go through the door and find the star.
# Arrow keys or WASD walk, space jumps, and down drops through a yellow ledge.
format: 1
description: Run and jump over crates, a rope bridge and moving platforms, to find the star.
players: 1
layers: {confetti: 1}
physics: {gravity: [0, -25]}
camera: {height: 11, aspect: 1.2, fit: contain, follow: hero}
scripts:
  - use: Guide
    params:
      screen: guide
      keys: "Arrows or WASD walk, and Space jumps.\nDown drops through a yellow ledge."
      touch: "The stick walks, and pushes crates.\nPull it down to drop through a yellow ledge."
      gamepad: "The d-pad walks, and A jumps.\nDown drops through a yellow ledge."

sounds:
  jump: {synth: {wave: triangle, frequency_hz: 260, slide_to_hz: 620, duration_s: 0.16, volume: 0.3}, pitch: [0.95, 1.05]}
  door: {synth: {frequency_hz: 220, slide_to_hz: 880, duration_s: 0.5, attack_s: 0.08, tremolo: 0.6, tremolo_hz: 18, volume: 0.25}}
  hurt: {synth: {wave: saw, frequency_hz: 380, slide_to_hz: 90, duration_s: 0.35, volume: 0.2}}
  won: {synth: {wave: triangle, frequency_hz: 523, notes: [0, 4, 7, 12, 16], note_s: 0.11, duration_s: 0.9, volume: 0.25}, priority: 1}

prefabs:
  crate: prefabs/crate.yaml
  ledge: prefabs/ledge.yaml
  door: prefabs/door.yaml
  confetti:
    layer: confetti
    shape: {kind: box, size: [0.18, 0.1]}
    collider: {mask: [default], elasticity: 0.4}
    body: {angular_velocity_deg: 500}

screens:
  - name: guide
    visible: false
    design: {width: 390, height: 390}
    elements:
      - kind: panel
        anchor: top-left
        offset: [12, 12]
        size: [244, 62]
        padding: [6, 10]
        background: "#102030a0"
        corner_radius: 12
        blocks_pointer: false
        stack: {direction: column, justify: center}
        children:
          - {kind: text, text: Go through the door to the star, size: [fill, 20], font_size: 14, bold: true, align: left}
          - {kind: text, name: controls, size: [fill, fill], font_size: 11, align: left}
  - name: won
    visible: false
    design: {width: 390, height: 390}
    elements:
      - kind: panel
        anchor: center
        offset: [0, 30]
        size: [240, 116]
        padding: 16
        background: "#102030e0"
        corner_radius: 18
        stack: {direction: column, gap: 8, justify: center}
        children:
          - {kind: text, text: You found the star!, font_size: 22, bold: true, color: "#fff6cf"}
          - {kind: button, name: again, text: Play again, size: [fill, 44], bold: true, color: "#20243a", background: "#ffd23f"}
  - name: touch
    touch_only: true
    design: {width: 390, height: 390}
    elements:
      - kind: stick
        name: walk
        label: Walk
        keys: arrows
        anchor: bottom-left
        offset: [20, -20]
        size: [112, 112]
        background: "#10203040"
      - kind: key
        code: Space
        text: Jump
        anchor: bottom-right
        offset: [-24, -34]
        size: [84, 84]
        corner_radius: 42
        background: "#10203060"

entities:
  - name: hero
    sort_order: 5
    color: "#ef5d60"
    shape: {kind: capsule, size: [0.64, 0.96]}
    collider: {mask: [default]}
    character: {}
    scripts: [{use: Hero}]
    children:
      - name: face
        children:
          - &eye
            position: [0.0, 0.18]
            shape: {kind: capsule, size: [0.17, 0.24]}
            children: [{position: [0.03, 0], color: "#20243a", shape: {kind: circle, radius: 0.05}}]
          - {<<: *eye, position: [0.2, 0.18]}

worldspaces:
  meadow:
    background: "#a9dcf0"
    rooms:
      hillside: {rect: [0, -3, 27, 10], start: [2.5, 0.5]}
      gorge: {rect: [27, -3, 54, 10], start: [28.2, 3.3]}
    entities:
      - name: backdrop
        sort_order: -10
        children:
          - {position: [15.5, 6.2], color: "#fff4c960", shape: {kind: circle, radius: 1.4}}
          - {position: [15.5, 6.2], color: "#fff4c9", shape: {kind: circle, radius: 1}}
          - &cloud
            position: [4, 6]
            shape: {kind: capsule, size: [3, 0.7]}
            children:
              - {position: [-0.4, 0.3], shape: {kind: circle, radius: 0.6}}
              - {position: [0.45, 0.25], shape: {kind: circle, radius: 0.42}}
          - {<<: *cloud, position: [10.5, 7], scale: [-0.7, 0.7]}
          - {<<: *cloud, position: [22, 7.2]}
          - {<<: *cloud, position: [33, 7.4], scale: [-1, 1]}
          - {<<: *cloud, position: [45, 6.8], scale: [0.8, 0.8]}
          - &far_hill {position: [8, -5], color: "#93cdd6", shape: {kind: circle, radius: 9.5}}
          - {<<: *far_hill, position: [24, -4.2]}
          - {<<: *far_hill, position: [42, -5.4]}
          - &near_hill {position: [0, -4.5], color: "#7dbfb6", shape: {kind: circle, radius: 7}}
          - {<<: *near_hill, position: [18, -3.4]}
          - {<<: *near_hill, position: [34, -6.5]}
          - {<<: *near_hill, position: [50, -4.6]}
          - {<<: *near_hill, position: [42, -10], shape: {kind: capsule, size: [34, 11]}}
      - name: trees
        sort_order: -5
        children:
          - &tree
            position: [1.2, 0.8]
            color: "#6b5647"
            shape: {kind: box, size: [0.24, 1.8]}
            children:
              - {position: [0, 1.3], color: "#3f9b72", shape: {kind: circle, radius: 0.9}}
              - {position: [0.45, 0.9], color: "#55b180", shape: {kind: circle, radius: 0.55}}
          - {<<: *tree, position: [13, 3.2]}
          - {<<: *tree, position: [38.6, 3.6], scale: [-1, 1]}
      - name: land
        children:
          - &earth {position: [12, -8], color: "#2f6b5a", shape: {kind: box, size: [26, 16]}, collider: {}}
          - {<<: *earth, name: step1, position: [6, 0], shape: {kind: box, size: [3, 0.5]}}
          - {<<: *earth, name: step2, position: [6.7, 0], shape: {kind: box, size: [3, 1]}}
          - {<<: *earth, name: step3, position: [7.4, 0], shape: {kind: box, size: [3, 1.5]}}
          - {<<: *earth, name: step4, position: [9.6, 0], shape: {kind: box, size: [6, 2]}}
          - {<<: *earth, name: rise, position: [10.724, 0.856], rotation_deg: 26.565, shape: {kind: box, size: [3.354, 2]}}
          - {<<: *earth, name: hilltop, position: [12.777, 1], shape: {kind: box, size: [2, 3]}}
          - {<<: *earth, position: [14, 0], shape: {kind: box, size: [2, 2]}}
          - {<<: *earth, name: fall, position: [15.247, 0.402], rotation_deg: -32.005, shape: {kind: box, size: [4.717, 2]}}
          - {<<: *earth, name: cliff, position: [27, -7.2], shape: {kind: box, size: [6, 20], corner_radius: 0.1}}
          - {<<: *earth, name: pillar, position: [38.5, -7.2], shape: {kind: box, size: [3, 20], corner_radius: 0.1}}
          - {<<: *earth, name: bank, position: [52, -7.2], shape: {kind: box, size: [6, 20], corner_radius: 0.1}}
          - {<<: *earth, position: [-4, 5], shape: {kind: box, size: [8, 40]}}
          - {<<: *earth, position: [58, 5], shape: {kind: box, size: [8, 40]}}

      # The cliff is too high for a jump, but not from the top of a crate.
      - {name: crate, prefab: crate, position: [20.5, 0.5]}
      - {prefab: crate, position: [20.5, 1.25], scale: [0.5, 0.5]}
      - name: bridge
        position: [30, 2.7]
        color: "#a8683a"
        chain: {end: [7, 0], links: 12, thickness: 0.2, sag: 0.35, density: 8}
      - name: ferry
        position: [41.4, 2.65]
        color: "#4f7dde"
        shape: {kind: box, size: [2.6, 0.3], corner_radius: 0.1}
        collider: {}
        body: {kind: kinematic}
        scripts: [{use: Shuttle, params: {by: [6.2, 0]}}]
      - {prefab: door, position: [52, 2.8], scripts: [{use: Door, params: {to: cavern}}]}

  cavern:
    background: "#1a1830"
    rooms:
      gallery: {rect: [0, -3, 22, 11], start: [3.5, 6.5]}
      summit: {rect: [22, -3, 42, 11], start: [23.2, 0.5]}
    entities:
      - name: backdrop
        sort_order: -10
        children:
          - &vault {position: [5, 0], color: "#221f3e", shape: {kind: capsule, size: [6, 18]}}
          - {<<: *vault, position: [16, 0], shape: {kind: capsule, size: [9, 16]}}
          - {<<: *vault, position: [27, 0]}
          - {<<: *vault, position: [36, 1], shape: {kind: capsule, size: [8, 19]}}
          - &crystal
            position: [2, 0.2]
            rotation_deg: 12
            color: "#5be0d0"
            shape: {kind: capsule, size: [0.26, 1.5]}
            children:
              - {position: [0, 0.3], color: "#5be0d018", shape: {kind: circle, radius: 1.1}}
              - {position: [0.3, -0.1], rotation_deg: -40, color: "#3fb5c4", shape: {kind: capsule, size: [0.2, 1]}}
          - {<<: *crystal, position: [11, 0.1]}
          - {<<: *crystal, position: [21, 0.2], scale: [-1, 1]}
          - {<<: *crystal, position: [30.5, 0.2]}
      - name: rock
        children:
          - &rock {position: [6, -8], color: "#453f73", shape: {kind: box, size: [14, 16], corner_radius: 0.1}, collider: {}}
          - {<<: *rock, position: [31, -8], shape: {kind: box, size: [24, 16], corner_radius: 0.1}}
          - {<<: *rock, name: balcony, position: [2.5, 5.4], shape: {kind: box, size: [7, 1.2]}}
          - {<<: *rock, name: buttress, position: [9.4, 14], shape: {kind: box, size: [2, 21], corner_radius: 0.1}}
          - {<<: *rock, name: peak, position: [40, 1], shape: {kind: box, size: [8, 10], corner_radius: 0.1}}
          - {<<: *rock, position: [-3.6, 5], shape: {kind: box, size: [8, 40]}}
          - {<<: *rock, position: [45.6, 5], shape: {kind: box, size: [8, 40]}}
      - {name: hatch, prefab: ledge, position: [7.2, 5.9]}
      - {prefab: ledge, position: [7.2, 3.9]}
      - {prefab: ledge, position: [7.2, 1.9]}
      - {prefab: door, position: [1.5, 6], scripts: [{use: Door, params: {to: meadow}}]}
      - {prefab: crate, position: [3.6, 0.5]}
      - {prefab: crate, position: [3.7, 1.35], scale: [0.7, 0.7]}

      - name: wheel
        position: [16, -1.4]
        color: "#f4a259"
        shape: {kind: circle, radius: 1.8}
        collider: {}
        body: {density: 4}
        joints: [{kind: pivot}, {kind: motor, speed_deg: -45}]
        children:
          - {color: "#2b2750", shape: {kind: circle, radius: 1.55}}
          - &spoke {color: "#f4a259", shape: {kind: box, size: [3.3, 0.16]}}
          - {<<: *spoke, rotation_deg: 60}
          - {<<: *spoke, rotation_deg: 120}
          - {color: "#ffd9a8", shape: {kind: circle, radius: 0.3}}

      - {prefab: ledge, position: [26, 1.4]}
      - {prefab: ledge, position: [28.6, 2.9]}
      - {prefab: ledge, position: [31.2, 2.9]}
      - name: lift
        prefab: ledge
        position: [34.2, 2.9]
        color: "#4f7dde"
        body: {kind: kinematic}
        scripts: [{use: Shuttle, params: {by: [0, 3], travel_ticks: 80}}]
      - name: star
        position: [39, 7]
        color: "#ffe27a30"
        shape: {kind: circle, radius: 0.8}
        collider: {sensor: true, mask: [default]}
        scripts: [{use: Goal, params: {first: meadow}}]
        children:
          - &points {color: "#ffd23f", shape: {kind: box, size: [0.7, 0.7], corner_radius: 0.05}}
          - {<<: *points, rotation_deg: 45}
          - {color: "#fff6cf", shape: {kind: circle, radius: 0.2}}
