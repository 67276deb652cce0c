# A sandbox of water, ice and steam. Pick a tool and touch the picture, or throw what floats.
format: 1
description: Pour, stir, boil and freeze water, in a sandbox with a wheel and a boat.
players: 4
background: "#080f1c"
layers: {solid: 1}
physics: {gravity: [0, -6]}
camera: {height: 2.8, aspect: 1.2857, fit: contain}
scripts: [{use: Grab, params: {max_speed: 4}}, {use: Sandbox}]

fields:
  solid:
    cells: [162, 126]
    rect: [-1.8, -1.4, 1.8, 1.4]
    distance: {layers: [solid], reach: 0.03}

fluids:
  water:
    cells: [162, 126]
    rect: [-1.8, -1.4, 1.8, 1.4]
    obstacles: solid
    edges: {top: open, left: open}
    fill:
      - [-1.8, -1.4, 1.8, -0.68]  # the pool
      - [-1.62, 0.42, -0.8, 0.78]  # the cistern
      - [0.78, 0.0, 1.56, 0.3]  # the pan
    dye_fade: 0.08
    temperature:
      ambient: 12
      # A shelf of ice to start with, thickest at the wall.
      initial: "y < -0.6 && y > -0.74 - 0.5 * (x - 1.05) + 0.1 * noise(9 * x, 2) && x > 0.95 ? -30 : 12"
      freezes_at: 0
      boils_at: 100
      buoyancy: 0.008
      conduction: 0.001
      cooling: 0.03
    emitters:
      - {position: [-1.36, 1.1], radius: 0.058, velocity: [0, -0.9]}
      - {position: [1.02, 0.05], radius: 0.1, temperature: 108}
      - {position: [1.32, 0.05], radius: 0.1, temperature: 108}
      - {position: [1.75, -0.85], radius: 0.24, temperature: -55}

graphs:
  # The small tap runs whenever the pan has boiled down to its gauge.
  feed:
    - {sample: water.level, under: gauge, into: depth}
    - {emit: water.level, position: [1.5, 0.66], radius: 0.044, value: 1, strength: "depth < 0.5"}
    - {emit: water.velocity, position: [1.5, 0.66], radius: 0.06, value: [0, -0.8]}

materials:
  tiles:
    color: |
      mix(vec3(0.15, 0.25, 0.36), vec3(0.09, 0.14, 0.26), uv.y)
      * (0.88 + 0.24 * random(floor(x * 5), floor(y * 5)))
      * (1 + (1.1 - 0.8 * uv.y) * smoothstep(0.455, 0.5, max(abs(fract(x * 5) - 0.5), abs(fract(y * 5) - 0.5))))
  rim:
    color: "vec4(color.rgb, smoothstep(-0.035 - pixel, -0.035, distance))"
  glow:
    blend: additive
    color: "vec4(color.rgb, color.a * pow(max(1 - length(2 * uv - 1), 0), 2))"

sounds:
  pour: {loop: true, synth: {wave: noise, frequency_hz: 1500, slide_to_hz: 2400, duration_s: 2, sustain: true, tremolo: 0.4, tremolo_hz: 13, volume: 0.2}}
  stir: {loop: true, synth: {wave: noise, frequency_hz: 450, duration_s: 2, sustain: true, tremolo: 0.6, tremolo_hz: 2, volume: 0.25}}
  heat: {loop: true, synth: {wave: noise, frequency_hz: 8000, duration_s: 2, sustain: true, volume: 0.08}}
  freeze: {loop: true, synth: {frequency_hz: 2100, notes: [0, 7, 3, 12, 5, 10], note_s: 0.11, duration_s: 0.12, volume: 0.06}}
  erase: {loop: true, synth: {wave: noise, frequency_hz: 250, duration_s: 2, sustain: true, volume: 0.3}}
  click: {synth: {wave: triangle, frequency_hz: 700, slide_to_hz: 520, duration_s: 0.06, volume: 0.25}}

entities:
  - {name: wall, sort_order: -3, shape: {kind: box, size: [3.6, 2.8]}, material: tiles}
  - name: frame
    sort_order: 1
    children:
      - &side {position: [0, -1.9], shape: {kind: box, size: [5.6, 1]}, color: "#080f1c", collider: {}}
      - {<<: *side, position: [0, 1.9]}
      - {<<: *side, position: [2.3, 0], rotation_deg: 90}
      - {<<: *side, position: [-2.3, 0], rotation_deg: 90}

  - name: tap
    children:
      - &pipe {position: [-1.6, 1.24], shape: {kind: box, size: [0.42, 0.11]}, color: "#c98f4e"}
      - {<<: *pipe, position: [-1.36, 1.195], shape: {kind: box, size: [0.13, 0.2], corner_radius: 0.05}}
      - {position: [-1.58, 1.265], shape: {kind: capsule, size: [0.42, 0.018]}, color: "#f0c88e"}
      - &flange {position: [-1.36, 1.09], shape: {kind: box, size: [0.17, 0.07], corner_radius: 0.02}, color: "#e6b574"}
      - {<<: *flange, position: [-1.77, 1.24], rotation_deg: 90}
  - name: small_tap
    children:
      - {<<: *pipe, position: [1.65, 0.78], shape: {kind: box, size: [0.32, 0.07]}}
      - {<<: *pipe, position: [1.5, 0.745], shape: {kind: box, size: [0.08, 0.14], corner_radius: 0.035}}
      - {<<: *flange, position: [1.5, 0.67], scale: [0.65, 0.75]}

  - name: cistern
    layer: solid
    children:
      - &stone {position: [-1.21, 0.4], shape: {kind: capsule, size: [0.92, 0.07]}, color: "#93a9c6", collider: {}}
      - {<<: *stone, position: [-1.635, 0.7], rotation_deg: 90, shape: {kind: capsule, size: [0.67, 0.07]}}
      - {<<: *stone, position: [-0.785, 0.525], rotation_deg: 90, shape: {kind: capsule, size: [0.32, 0.07]}}
      - {<<: *stone, position: [-0.6, 0.6], rotation_deg: -15, shape: {kind: capsule, size: [0.45, 0.07]}}

  - name: wheel
    position: [-0.26, -0.08]
    body: {density: 1}
    joints: [{kind: pivot}]
    children:
      - {shape: {kind: circle, radius: 0.29}, material: rim, color: "#8a5a33"}
      - &spoke {layer: solid, shape: {kind: capsule, size: [0.8, 0.05]}, color: "#d9a066", collider: {}}
      - {<<: *spoke, rotation_deg: 45}
      - {<<: *spoke, rotation_deg: 90}
      - {<<: *spoke, rotation_deg: 135}
      - {layer: solid, shape: {kind: circle, radius: 0.12}, color: "#b87c45", collider: {}}
      - {shape: {kind: circle, radius: 0.04}, color: "#3a2616"}

  - name: stove
    position: [1.17, -0.02]
    children:
      - {position: [0, -0.05], sort_order: -2, shape: {kind: box, size: [1.7, 1.1]}, material: glow, color: "#ff6a1fc0"}
      - &pan {layer: solid, shape: {kind: capsule, size: [0.88, 0.07]}, color: "#d9784a", collider: {}}
      - {<<: *pan, position: [-0.43, 0.21], rotation_deg: 97, shape: {kind: capsule, size: [0.49, 0.07]}}
      - {<<: *pan, position: [0.43, 0.21], rotation_deg: 83, shape: {kind: capsule, size: [0.49, 0.07]}}
      - {position: [0.21, -0.15], shape: {kind: box, size: [1.1, 0.05], corner_radius: 0.02}, color: "#3b4c68"}
      - &flame {position: [0, -0.085], shape: {kind: capsule, size: [0.05, 0.09]}, color: "#ffc95c"}
      - {<<: *flame, position: [-0.11, -0.085]}
      - {<<: *flame, position: [0.11, -0.085]}
      - {<<: *flame, position: [-0.22, -0.085], color: "#ff9440"}
      - {<<: *flame, position: [0.22, -0.085], color: "#ff9440"}
      - {name: gauge, position: [0, 0.28]}

  - name: cooler
    position: [1.8, -0.8]
    children:
      - {sort_order: -2, position: [-0.2, 0.05], shape: {kind: box, size: [1.3, 1.1]}, material: glow, color: "#7fd4ff70"}
      - &fin {shape: {kind: capsule, size: [0.22, 0.035]}, color: "#5f8fc4"}
      - {<<: *fin, position: [0, 0.08]}
      - {<<: *fin, position: [0, -0.08]}

  # The left edge is open, so what rises above this runs off, and the pool keeps its depth.
  - {<<: *stone, name: weir, layer: solid, position: [-1.8, -1.15], rotation_deg: 90, shape: {kind: capsule, size: [0.74, 0.14]}}

  - name: boat
    position: [-1.25, -0.66]
    body: {density: 0.35}
    children:
      - {position: [0, 0.17], shape: {kind: box, size: [0.014, 0.26]}, color: "#f6f1e7"}
      - {position: [0.065, 0.245], shape: {kind: box, size: [0.12, 0.08], corner_radius: 0.01}, color: "#ffd24d"}
      - {layer: solid, shape: {kind: box, size: [0.46, 0.14], corner_radius: 0.06}, color: "#f2545b", collider: {}}
      - {position: [0, 0.03], shape: {kind: capsule, size: [0.38, 0.022]}, color: "#ffe9e0"}
  - name: ball
    position: [-0.72, -0.5]
    layer: solid
    color: "#ffd24d"
    shape: {kind: circle, radius: 0.1}
    collider: {elasticity: 0.4}
    body: {density: 0.4}
    children: [{shape: {kind: capsule, size: [0.196, 0.05]}, color: "#ff8a3d"}]
  - name: crate
    position: [0.6, -0.66]
    rotation_deg: 8
    layer: solid
    color: "#c98f4e"
    shape: {kind: box, size: [0.26, 0.18], corner_radius: 0.02}
    collider: {}
    body: {density: 0.55}
    children: [{shape: {kind: box, size: [0.2, 0.12], corner_radius: 0.01}, color: "#a8713a"}]
  - &pebble
    position: [-0.75, -1.32]
    layer: solid
    color: "#4d7fa3"
    shape: {kind: capsule, size: [0.26, 0.16]}
    collider: {}
    body: {density: 2.6}
  - {<<: *pebble, position: [-0.52, -1.35], color: "#6c9bb8", shape: {kind: capsule, size: [0.16, 0.1]}}
  - {<<: *pebble, position: [0.6, -1.34], shape: {kind: capsule, size: [0.2, 0.12]}}

screens:
  - name: tools
    variant: upright
    when: {max_aspect: 1.3}
    design: {width: 390, height: 520}
    insets: {top: 76, bottom: 84}
    elements:
      - kind: panel
        anchor: top
        size: [360, 76]
        stack: {direction: column, justify: end}
        children:
          - {kind: text, text: Pour, size: [fill, 38], font_size: 30, bold: true}
          - &advice {kind: text, text: "Pick a tool and drag, or throw what floats.", size: [fill, 22], color: "#8fb0c9"}
      - kind: panel
        anchor: bottom
        size: [366, 84]
        stack: {direction: row, gap: 6}
        children: &buttons
          - <<: &tool {kind: button, sound: click, size: [fill, 52], corner_radius: 14, font_size: 15, bold: true, background: "#1b2c44", color: "#dce9f7"}
            name: pour
            text: Pour
            background: "#45d0f5"
            color: "#0a1626"
          - {<<: *tool, name: stir, text: Stir}
          - {<<: *tool, name: heat, text: Heat}
          - {<<: *tool, name: freeze, text: Freeze}
          - {<<: *tool, name: erase, text: Erase}

  - name: tools
    variant: sideways
    when: {min_aspect: 1.3}
    design: {width: 620, height: 390}
    insets: {right: 124}
    elements:
      - kind: panel
        anchor: right
        size: [124, fill]
        padding: [62, 14, 6, 14]
        stack: {direction: column, gap: 8, justify: center}
        children: *buttons
      - {<<: *advice, anchor: right, offset: [-10, -158], size: [104, 54], font_size: 12}
