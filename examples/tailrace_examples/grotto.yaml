# Two foxes look for treasure. Arrow keys or WASD run and swim, and space jumps.
# The maps open in Tiled. `python -m tools.grotto` draws them, and all of the art, afresh.
format: 1
description: One or two foxes run, swim and dig their way to the treasure.
players: 2
pixels_per_unit: 16
pixel_perfect: true
layers: {explorer: 1, hazard: 2, pool: 3, rubble: 4}
physics: {gravity: [0, -25]}
camera: {height: 11.25, aspect: 1, fit: contain, follow: party/fox/gaze}
scripts:
  - use: Expedition
  - use: Guide
    params:
      screen: guide
      keys: "Arrows or WASD run and swim.\nSpace jumps. Run at rubble to dig."
      touch: "The stick runs and swims.\nRun at rubble to dig."
      gamepad: "The d-pad runs and swims.\nA jumps. Run at rubble to dig."

atlases:
  fox: grotto/fox.json
  arctic: grotto/arctic.json
  props: grotto/props.json

fluids:
  pool:
    worldspace: cave
    cells: [64, 24]
    rect: [140, 8, 156, 14]
    fill: [[140, 8, 156, 11.6]]
    viscosity: 0.02
    draw: {sort_order: 3, material: water}

# Flat bands suit the art, and let a diver show through.
materials:
  water:
    color: |
      ray = sin(2.2 * x + y + 0.4 * sin(3 * y + 1.5 * t));
      pool.level < 0.5 ? vec4(0, 0, 0, 0)
      : sample(pool.level, position + vec2(0, 0.07)) < 0.5 ? vec4(0.9, 1, 0.97, 1)
      : sample(pool.level, position + vec2(0, 0.3)) < 0.5 ? vec4(0.4, 0.92, 0.9, 0.45)
      : vec4(0.05, 0.6, 0.95, ray > 3.2 - 0.24 * y ? 0.4 : 0.25)

sounds:
  jump: {synth: {wave: triangle, frequency_hz: 260, slide_to_hz: 620, duration_s: 0.16, volume: 0.3}, pitch: [0.95, 1.05]}
  step: {synth: {wave: noise, frequency_hz: 900, duration_s: 0.05, volume: 0.16}, pitch: [0.8, 1.2]}
  crumble: {synth: {wave: noise, frequency_hz: 1400, slide_to_hz: 300, duration_s: 0.22, volume: 0.3}, pitch: [0.8, 1.2]}
  splash: {synth: {wave: noise, frequency_hz: 3500, slide_to_hz: 700, duration_s: 0.5, attack_s: 0.02, volume: 0.3}}
  gem: {synth: {wave: square, frequency_hz: 1175, notes: [0, 5], note_s: 0.07, duration_s: 0.22, volume: 0.08}}
  door: {synth: {frequency_hz: 220, slide_to_hz: 880, duration_s: 0.5, attack_s: 0.08, tremolo: 0.6, tremolo_hz: 18, volume: 0.25}}
  hurt: {synth: {wave: saw, frequency_hz: 380, slide_to_hz: 90, duration_s: 0.35, volume: 0.2}}
  won: {synth: {wave: triangle, frequency_hz: 523, notes: [0, 4, 7, 12, 16], note_s: 0.11, duration_s: 0.9, volume: 0.25}, priority: 1}

prefabs:
  fox:
    layer: explorer
    sort_order: 2
    color: transparent
    shape: {kind: box, size: [0.6, 0.86], corner_radius: 0.1}
    collider: {mask: [default, hazard, rubble]}
    character: {}
    scripts: [{use: Explorer}]
    children:
      - {name: look, position: [0, 0.125], sprite: {atlas: fox, animation: idle, sounds: [{animation: run, frames: [0, 2], play: step}]}}
      - {name: gaze, position: [0, 1.5]}
  arctic:
    prefab: fox
    scripts: [{use: Explorer, params: {seat: 2}}]
    overrides: {look: {sprite: {atlas: arctic}}}

  # The maps' objects are instances of these. Each stands on its point.
  start: {}
  tree: {sort_order: -1, sprite: {atlas: props, frame: tree_0, pivot: [0.5, 0]}}
  crystals:
    sprite: {atlas: props, frame: crystals_0, pivot: [0.5, 0]}
    children:
      - &glow {name: glow, position: [0, 0.75], sort_order: -1, color: "#a040c0", sprite: {atlas: props, frame: glow_0, blend: additive}}
  mushroom:
    sprite: {atlas: props, frame: mushroom_0, pivot: [0.5, 0]}
    children: [{<<: *glow, color: "#20a0a0"}]
  sign:
    sprite: {atlas: props, frame: sign_0, pivot: [0.5, 0]}
    scripts: [{use: Signpost}]
    children:
      - {position: [0.0625, 1.6875], color: "#17122b", text: &words {text: "", font_size: 0.625, bold: true}}
      - {position: [0, 1.75], color: "#fff6e0", text: *words}
  gem:
    shape: {kind: circle, radius: 0.8}
    collider: &sensor {sensor: true, mask: [explorer]}
    sprite: {atlas: props, animation: gem, pivot: [0.5, 0]}
  lantern:
    shape: {kind: box, size: [1, 6]}
    collider: *sensor
    sprite: {atlas: props, animation: unlit, pivot: [0.5, 0]}
    children: [{<<: *glow, position: [0, 1.375], color: "#ffa030", visible: false}]
  door:
    shape: {kind: box, size: [0.5, 4]}
    collider: *sensor
    sprite: {atlas: props, frame: door_0, pivot: [0.5, 0]}
    scripts: [{use: Door, params: {to: cave}}]
    children: [{<<: *glow, color: "#9040e0"}]
  chest:
    shape: {kind: box, size: [2, 2]}
    collider: *sensor
    sprite: {atlas: props, animation: shut, pivot: [0.5, 0]}
    children: [{<<: *glow, color: "#c08020"}]
  raft:
    children:
      - position: [0, 0.75]
        shape: {kind: box, size: [3, 0.5]}
        collider: {}
        body: {kind: kinematic}
        sprite: {atlas: props, frame: raft_0}
        scripts: [{use: Shuttle, params: {by: [8, 0], travel_ticks: 130}}]
  rubble:
    layer: rubble
    shape: {kind: pixels}
    collider: {}
    sprite: {atlas: props, frame: rubble_0, pivot: [0.5, 0], source: [0, 0, 32, 32]}

  motes:
    particles:
      {rate: 14, prewarm: true, lifetime: [3, 6], area: [32, 14], speed: [0.1, 0.4], sizes: [0.09],
       colors: ["#ffffff00", white, white, "#ffffff00"]}
  # An emitter's particles move with it, so each burst is an entity that stays behind.
  dust: &burst
    sound: crumble
    sort_order: 6
    particles: &flying
      {bursts: [{count: 14}], lifetime: [0.3, 0.7], speed: [2, 5], gravity: [0, -12], sizes: [0.22, 0.08],
       colors: ["#e0a860", "#7d4a3a"], destroy_when_done: true}
  splash:
    <<: *burst
    sound: splash
    particles: {<<: *flying, spread_deg: 70, speed: [3, 7], colors: [white, "#7fe8f0"]}
  sparks:
    <<: *burst
    sound: gem
    particles: {<<: *flying, colors: ["#fffbe0", "#ffd95a", "#f5a93a"]}
    children: [{position: [0, 0.5], sprite: {atlas: props, animation: flash}}]
  fountain:
    sound: won
    position: [0, 0.75]
    particles:
      {atlas: props, frame: gem_0, rate: 16, lifetime: 1.1, speed: [6, 9], spread_deg: 50,
       gravity: [0, -14], sizes: [1, 1, 1, 0.3]}

entities:
  - name: party
    children: [{name: fox, prefab: fox}]

worldspaces:
  surface:
    rooms: {all: {rect: [0, 0, 64, 28]}}
    entities:
      # The camera sees two chambers at once, and each scissor keeps a backdrop to its own.
      - name: glade
        position: [16, 13]
        sort_order: -10
        scissor: [-16, -13, 16, 15]
        children:
          - {parallax: [0.05, 0.2], sprite: {image: grotto/glade0.png, endless: x}}
          - {parallax: [0.2, 0.35], sprite: {image: grotto/glade1.png, endless: x}}
          - {parallax: [0.4, 0.55], sprite: {image: grotto/glade2.png, endless: x}}
          - {parallax: [0.62, 0.75], sprite: {image: grotto/glade3.png, endless: x}}
          - {prefab: motes, color: "#ffd9a0"}
      - name: wood
        position: [48, 13]
        sort_order: -10
        scissor: [-16, -13, 16, 15]
        children:
          - {parallax: [0.05, 0.2], sprite: {image: grotto/wood0.png, endless: x}}
          - {parallax: [0.2, 0.35], sprite: {image: grotto/wood1.png, endless: x}}
          - {parallax: [0.4, 0.55], sprite: {image: grotto/wood2.png, endless: x}}
          - {parallax: [0.62, 0.75], sprite: {image: grotto/wood3.png, endless: x}}
          - {prefab: motes, color: "#f0ffa0"}
      - {name: map, position: [0, 28], map: grotto/surface.tmx}
      - &edge {position: [-0.5, 14], visible: false, shape: {kind: box, size: [1, 28]}, collider: {}}

  cave:
    rooms: {all: {rect: [100, 0, 196, 28]}}
    entities:
      - name: hall
        position: [116, 13]
        sort_order: -10
        scissor: [-16, -13, 16, 15]
        children:
          - {parallax: [0.05, 0.2], sprite: {image: grotto/hall0.png, endless: x}}
          - {parallax: [0.2, 0.35], sprite: {image: grotto/hall1.png, endless: x}}
          - {parallax: [0.4, 0.55], sprite: {image: grotto/hall2.png, endless: x}}
          - {parallax: [0.62, 0.75], sprite: {image: grotto/hall3.png, endless: x}}
          - {prefab: motes, color: "#ffc0ff"}
      - name: lake
        position: [148, 13]
        sort_order: -10
        scissor: [-16, -13, 16, 15]
        children:
          - {parallax: [0.05, 0.2], sprite: {image: grotto/lake0.png, endless: x}}
          - {parallax: [0.2, 0.35], sprite: {image: grotto/lake1.png, endless: x}}
          - {parallax: [0.4, 0.55], sprite: {image: grotto/lake2.png, endless: x}}
          - {parallax: [0.62, 0.75], sprite: {image: grotto/lake3.png, endless: x}}
          - {prefab: motes, color: "#b0fff0"}
      - name: shrine
        position: [180, 13]
        sort_order: -10
        scissor: [-16, -13, 16, 15]
        children:
          - {parallax: [0.05, 0.2], sprite: {image: grotto/shrine0.png, endless: x}}
          - {parallax: [0.2, 0.35], sprite: {image: grotto/shrine1.png, endless: x}}
          - {parallax: [0.4, 0.55], sprite: {image: grotto/shrine2.png, endless: x}}
          - {parallax: [0.62, 0.75], sprite: {image: grotto/shrine3.png, endless: x}}
          - {prefab: motes, color: "#ffe8a0"}
      - {name: map, position: [100, 28], map: grotto/cave.tmx}
      - name: basin
        position: [148, 11]
        layer: pool
        visible: false
        shape: {kind: box, size: [16, 6]}
        collider: {sensor: true}

screens:
  - name: score
    design: {width: 390, height: 390}
    elements:
      - {kind: text, name: gems, text: Gems 0, anchor: top-left, offset: [12, 12], size: [84, 28], font_size: 15,
         bold: true, color: "#ffd95a", background: "#17122bb0", corner_radius: 14}
  - name: guide
    visible: false
    design: {width: 390, height: 390}
    elements:
      - kind: panel
        anchor: top-right
        offset: [-12, 12]
        size: [196, 62]
        padding: [6, 10]
        background: "#17122bb0"
        corner_radius: 12
        blocks_pointer: false
        stack: {direction: column, justify: center}
        children:
          - {kind: text, text: Find the treasure chest, size: [fill, 20], font_size: 14, bold: true, align: left}
          - {kind: text, name: controls, size: [fill, fill], font_size: 11, align: left}
  - name: won
    visible: false
    design: {width: 390, height: 390}
    elements:
      - kind: panel
        anchor: center
        offset: [0, 118]
        size: [290, 116]
        padding: 10
        background: "#17122bd0"
        corner_radius: 18
        stack: {direction: column, gap: 4, justify: center}
        children:
          - {kind: text, name: verdict, size: [fill, 26], font_size: 19, bold: true, color: "#fff6e0"}
          - {kind: text, name: best, size: [fill, 16], font_size: 12, color: "#ffd95a"}
          - {kind: button, name: again, text: Play again, size: [150, 44], bold: true, color: "#17122b", background: "#ffd95a"}
  - name: touch
    touch_only: true
    design: {width: 390, height: 390}
    elements:
      - {kind: stick, name: walk, label: Move, keys: arrows, anchor: bottom-left, offset: [20, -20],
         size: [112, 112], background: "#ffffff24"}
      - {kind: key, name: jump, code: Space, text: Jump, anchor: bottom-right, offset: [-24, -34], size: [84, 84],
         corner_radius: 42, background: "#ffffff30"}
