# A top-down arena for one to four. Its scripts are arena_*.py, and tools/arena_art.py draws its art.
format: 1
description: Put out waves of embers with up to three friends, by keys, gamepads or phones.
players: 4
join_code: true
params:
  rounds: {default: 8, min: 1, max: 30}
leaderboards:
  points: {keep: highest, size: 20}

background: "#0b0d1a"
camera: {height: 15, aspect: 1.7333, fit: contain, bounds: [-13, -7.5, 13, 7.5]}
physics: {gravity: [0, 0]}
layers: {walls: 1, rocks: 2, fighters: 3, monsters: 4, shots: 5, pickups: 6}
scripts: [{use: Scoreboard}, {use: ArenaMatch}]

# Each loads afresh, which clears away all that was spawned.
worldspaces:
  demo:
    scripts: [{use: Waves, params: {endless: true}}]
    entities:
      - {prefab: fighter, position: [-4, -1.5], color: "#5ee7ff"}
      - {prefab: fighter, position: [4.2, -1.2], color: "#a6f06a"}
      - {prefab: fighter, position: [8.5, 1], color: "#c9a8ff"}
      - {prefab: brute, position: [-11, 0.5]}
      - {prefab: brute, position: [11, -5]}
      - {prefab: spitter, position: [-10, -5]}
      - {prefab: spitter, position: [10.5, 5.5]}
      - {prefab: crawler, position: [-11, 5]}
      - {prefab: crawler, position: [-10, 5.6]}
      - {prefab: crawler, position: [-11.3, -3]}
      - {prefab: crawler, position: [-11, -5.8]}
      - {prefab: crawler, position: [-7, -5.8]}
      - {prefab: crawler, position: [7, -5.8]}
      - {prefab: crawler, position: [9, -5.6]}
      - {prefab: crawler, position: [6.5, 5.8]}
      - {prefab: spark, position: [-11.4, 5.9]}
      - {prefab: spark, position: [11.4, -5.9]}
      - {prefab: spread, position: [-1.2, -2.5]}
  match:
    scripts: [{use: Waves}]

entities:
  - name: floor
    sort_order: -9
    children:
      - {position: [-7, 0], sprite: &flags {image: arena/flagstones.png, tile: true, filter: nearest, size: [10, 13]}}
      - {position: [7, 0], sprite: *flags}
      - {position: [-2.1, 0], color: "#465280", shape: &bank {kind: box, size: [0.2, 13]}}
      - {position: [2.1, 0], color: "#465280", shape: *bank}
  - name: walls
    children:
      - {prefab: wall, position: [-6.5, 3.4], shape: {size: [3.6, 0.8]}}
      - {prefab: wall, position: [6.5, -3.4], shape: {size: [3.6, 0.8]}}
      - {prefab: wall, position: [-8, -1.8], shape: {size: [0.8, 3.4]}}
      - {prefab: wall, position: [7, 2.4], shape: {size: [0.8, 3]}}
      - {prefab: wall, position: [-4.8, -3.8], shape: {size: [1.2, 1.2]}}
      - {prefab: wall, position: [4, 4], shape: {size: [1.2, 1.2]}}
      - {prefab: wall, layer: rocks, position: [0.6, 3.2], shape: {kind: circle, radius: 0.55}}
      - {prefab: wall, layer: rocks, position: [-0.5, -3.6], shape: {kind: circle, radius: 0.55}}
      - {prefab: rim, position: [-12.5, 0], shape: {size: [1, 15]}}
      - {prefab: rim, position: [12.5, 0], shape: {size: [1, 15]}}
      - {prefab: rim, position: [0, 7], shape: {size: [26, 1]}}
      - {prefab: rim, position: [0, -7], shape: {size: [26, 1]}}
  - name: gates
    children:
      - {prefab: gate, position: [-10.7, 5.2]}
      - {prefab: gate, position: [10.7, 5.2]}
      - {prefab: gate, position: [-10.7, -5.2]}
      - {prefab: gate, position: [10.7, -5.2]}

fields:
  rocks: {cells: [32, 120], rect: [-2, -7.5, 2, 7.5], distance: {layers: [rocks], reach: 0.5}}
fluids:
  river:
    cells: [32, 120]
    rect: [-2, -7.5, 2, 7.5]
    obstacles: rocks
    edges: {top: {inflow: [0, -1.8]}, bottom: open, left: slip, right: slip}
    vorticity: 0.5
    dye_fade: 0.6
    emitters:
      - {position: [0.6, 3.75], radius: 0.3, color: "#c8f4ff30"}
      - {position: [-0.5, -3.05], radius: 0.3, color: "#c8f4ff30"}
    draw: {material: river, sort_order: -8}

materials:
  river:
    color: |
      p = vec2(x * 1.9, (y + 1.8 * t) * 1.1) + river.velocity * 0.35;
      wave = sin(p.x * 1.7 + 1.6 * sin(p.y * 1.9 + t)) + sin(p.y * 2.3 + 1.8 * sin(p.x * 1.3 - t));
      shallow = smoothstep(0.7, 2, abs(x));
      water = mix(#0c4472, #157c9c, shallow) + 0.018 * wave;
      water + #58c8e8 * 0.2 * smoothstep(0.3, 0, abs(wave)) + river.dye * 0.75
  stone:
    margin: 0.45
    color: |
      face = color.rgb * (distance > -0.1 ? 1.45 : 0.9 + 0.25 * uv.y);
      shadow = 0.6 * pow(clamp(1 - distance / 0.45, 0, 1), 2);
      vec4(mix(#05060f, face, coverage), max(coverage, shadow))
  grate:
    color: |
      heat = #ff6a2b * (0.62 + 0.1 * sin(2 * t + x)) * (1 - 1.1 * length(uv - 0.5));
      distance > -0.12 ? #3b3350 : mix(#120b16, heat, smoothstep(-0.3, 0.3, sin(x * 20)))

pixels_per_unit: 56
atlases:
  art:
    image: arena/sheet.png
    grid: {cell: [96, 96]}
    animations:
      stand: {frames: ["1"]}
      run: {frames: ["0", "1", "2"], mode: ping-pong, duration_ms: 70}
      crawler: {frames: ["3", "4", "5"], mode: ping-pong, duration_ms: 70}
      spark: {frames: ["6", "7", "8"], mode: ping-pong, duration_ms: 50}
      spitter: {frames: ["9", "10", "11"], mode: ping-pong, duration_ms: 120}
      brute: {frames: ["12", "13", "14"], mode: ping-pong, duration_ms: 160}

prefabs:
  wall: {layer: walls, sort_order: 2, color: "#4d5a8c", material: stone, shape: {kind: box, size: [1, 1], corner_radius: 0.15}, collider: {friction: 0}}
  rim: {prefab: wall, sort_order: 3, color: "#1b2140", shape: {corner_radius: 0}}
  glow: {layer: default, sort_order: -2, sprite: {image: arena/glow.png, size: [1, 1], blend: additive}}
  flash: {prefab: glow, sort_order: 5}
  gate:
    sort_order: -6
    material: grate
    shape: {kind: circle, radius: 0.85}
    children:
      - {prefab: glow, sort_order: 1, color: "#ff5a2080", scale: [6, 6]}
      - {sort_order: 1, particles: {rate: 5, prewarm: true, area: [1, 1], lifetime: 2, speed: [0.2, 0.7], sizes: [0.1, 0.03], colors: ["#ffd070", "#ff502000"]}}
  vent: {prefab: glow, color: "#ffb050", scale: [0.2, 0.2], sprite: {size: [3, 3]}, scripts: [{use: Vent}]}

  fighter:
    layer: fighters
    sort_order: 1
    shape: {kind: circle, radius: 0.38}
    collider: {friction: 0}
    body: {mass: 3, fixed_rotation: true}
    scripts: [{use: Fighter}]
    children:
      - {prefab: glow, scale: [4.5, 4.5], opacity: 0.45}
      - {name: figure, sprite: {atlas: art, animation: stand, size: [1.35, 1.35]}}
  shot:
    layer: shots
    shape: {kind: circle, radius: 0.12}
    sprite: {image: arena/glow.png, size: [2, 0.7], pivot: [0.65, 0.5], blend: additive}
    collider: {mask: [walls, rocks, monsters]}
    body: {mass: 0.1, fixed_rotation: true}
    scripts: [{use: Shot}]
    children: [{layer: default, position: [-0.15, 0], shape: {kind: capsule, size: [0.55, 0.09]}}]
  spit:
    layer: shots
    color: "#ff4f8b"
    shape: {kind: circle, radius: 0.18}
    sprite: {image: arena/glow.png, size: [1.6, 1.6], blend: additive}
    collider: {mask: [walls, rocks, fighters]}
    body: {mass: 0.1}
    scripts: [{use: Shot}]
    children: [{layer: default, color: "#ffd8e6", shape: {kind: circle, radius: 0.14}}]

  crawler:
    layer: monsters
    shape: {kind: circle, radius: 0.38}
    sprite: {atlas: art, animation: crawler, size: [1.2, 1.2]}
    collider: {friction: 0}
    body: {mass: 1}
    scripts: [{use: Monster}]
    children: [{prefab: glow, color: "#ff5a2070", scale: [2.8, 2.8]}]
  spark:
    prefab: crawler
    shape: {radius: 0.26}
    sprite: {animation: spark, size: [0.9, 0.9]}
    body: {mass: 0.5}
    scripts: [{use: Monster, params: {health: 1, speed: 4.4, reach: 0.7, points: 5}}]
  spitter:
    prefab: crawler
    shape: {radius: 0.42}
    sprite: {animation: spitter, size: [1.25, 1.25]}
    scripts: [{use: Monster, params: {health: 4, speed: 1.9, reach: 0.86, points: 30, spits_within: 6.5}}]
  brute:
    prefab: crawler
    shape: {radius: 0.7}
    sprite: {animation: brute, size: [2.1, 2.1]}
    body: {mass: 8}
    scripts: [{use: Monster, params: {health: 24, speed: 1.6, bite: 2, reach: 1.15, points: 100, splits_into: 5}}]

  # The river carries these, and a script tells them apart by their prefabs' names.
  medicine:
    layer: pickups
    shape: {kind: circle, radius: 0.45}
    sprite: {atlas: art, frame: "15", size: [0.9, 0.9]}
    collider: {sensor: true, mask: [fighters]}
    body: {carried_by: river, fixed_rotation: true}
    children: [{prefab: glow, color: "#90ffe0b0", scale: [2.6, 2.6]}]
  spread: {prefab: medicine, sprite: {frame: "16"}}
  rapid: {prefab: medicine, sprite: {frame: "17"}}
  nova: {prefab: medicine, sprite: {frame: "18"}}

  splash:
    sort_order: 4
    particles: {bursts: [{count: 6}], lifetime: [0.12, 0.3], speed: [2, 6], drag: 5, sizes: [0.14, 0.02], blend: additive, destroy_when_done: true}
  embers:
    prefab: splash
    particles: {bursts: [{count: 28}], lifetime: [0.3, 0.9], speed: [1, 9], sizes: [0.26, 0.03], colors: ["#fff0b0", "#ff8a2b", "#c0202080"]}
  steam:
    prefab: splash
    particles: {bursts: [{count: 12}], lifetime: [0.5, 1.1], speed: [1, 4], sizes: [0.3, 0.9], colors: ["#d8f0ff70", "#d8f0ff00"]}

audio:
  buses: {music: {volume: 0.6}}
sounds:
  shot: {synth: {wave: triangle, frequency_hz: 900, slide_to_hz: 260, duration_s: 0.08}, volume: 0.3, pitch: [0.92, 1.08], priority: -1}
  hit: {synth: {wave: noise, frequency_hz: 2200, duration_s: 0.05}, volume: 0.3, priority: -1}
  pop: {synth: [{frequency_hz: 220, slide_to_hz: 50, volume: 0.4}, {wave: noise, frequency_hz: 1200, volume: 0.3}], pitch: [0.85, 1.2]}
  hiss: {synth: {wave: noise, frequency_hz: 7000, duration_s: 0.45}, volume: 0.45}
  spit: {synth: {wave: saw, frequency_hz: 180, slide_to_hz: 420, duration_s: 0.14}, volume: 0.3}
  dash: {synth: {wave: noise, frequency_hz: 700, slide_to_hz: 4000, attack_s: 0.04}, volume: 0.5}
  hurt: {synth: {wave: square, frequency_hz: 200, slide_to_hz: 70, duration_s: 0.25}, volume: 0.5, priority: 1}
  down: {synth: {wave: saw, frequency_hz: 330, slide_to_hz: 40, duration_s: 0.8}, volume: 0.6, priority: 1}
  pickup: {synth: {wave: triangle, frequency_hz: 660, notes: [0, 7, 12], note_s: 0.06, volume: 0.3}, priority: 1}
  round: {synth: {wave: triangle, frequency_hz: 220, notes: [0, 7, 12, 19], duration_s: 0.5, volume: 0.25}, priority: 2}
  won: {synth: {wave: triangle, frequency_hz: 440, notes: [0, 4, 7, 12, 7, 12, 16], note_s: 0.13, duration_s: 0.6, volume: 0.25}, priority: 2}
  lost: {synth: {wave: triangle, frequency_hz: 220, notes: [7, 3, 0, -5], note_s: 0.28, duration_s: 0.8, volume: 0.3}, priority: 2}
  click: {synth: {frequency_hz: 740, duration_s: 0.06}, volume: 0.5, bus: menus}
  calm:
    synth: {frequency_hz: 220, notes: [0, 7, 12, 15, -4, 3, 8, 12, -2, 5, 10, 14, -5, 2, 7, 11], note_s: 0.5, duration_s: 0.5, attack_s: 0.03, volume: 0.2}
    loop: true
    bus: music
    priority: 3
  fight:
    synth:
      - {wave: triangle, frequency_hz: 110, notes: [0, 0, 12, 0, 0, 12, 0, 10, -4, -4, 8, -4, -4, 8, -4, 7, -2, -2, 10, -2, -2, 10, -2, 5, -5, -5, 7, -5, -5, 7, -1, 2], note_s: 0.22, duration_s: 0.22, volume: 0.3}
      - {frequency_hz: 130, slide_to_hz: 40, notes: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], note_s: 0.44, duration_s: 0.16, volume: 0.3}
      - {frequency_hz: 440, notes: [0, 3, 7, 3, 5, 2, -1, 2], note_s: 0.88, duration_s: 0.88, attack_s: 0.05, tremolo: 0.4, volume: 0.1}
    loop: true
    bus: music
    priority: 3

screens:
  - name: plates
    variant: wide
    when: &wide {min_aspect: 1}
    design: &wide_design {width: 780, height: 440}
    elements: &plates
      - {kind: progress, name: wounds, follows: {offset: [0, 0.65]}, anchor: bottom, size: [22, 3], color: "#ffb050", track_color: "#00000090"}
      - kind: panel
        name: plate
        follows: {prefab: fighter, offset: [0, 0.65]}
        anchor: bottom
        size: [90, 20]
        children:
          - {kind: text, name: help, text: Stand by me!, visible: false, offset: [0, -13], size: [fill, 14], font_size: 10, bold: true, color: "#ffb050"}
          - {kind: text, name: who, size: [fill, 15], font_size: 11, bold: true, overflow: shrink}
          - {kind: progress, name: health, anchor: bottom, size: [34, 4], track_color: "#00000090"}
  - {name: plates, variant: upright, when: &upright {max_aspect: 1}, design: &upright_design {width: 380, height: 740}, elements: *plates}

  - name: hud
    variant: wide
    visible: false
    when: *wide
    design: *wide_design
    elements:
      - &round {kind: text, name: round, offset: [14, 0], size: [120, 30], align: left, bold: true, font_size: 15, color: "#ffb050"}
      - kind: panel
        anchor: top
        size: [500, 30]
        stack: {direction: row, justify: center, gap: 8}
        children: &scores
          - &score {kind: text, name: score1, size: [fill, 24], font_size: 14, bold: true, overflow: shrink, color: "#5ee7ff"}
          - {<<: *score, name: score2, color: "#a6f06a"}
          - {<<: *score, name: score3, color: "#c9a8ff"}
          - {<<: *score, name: score4, color: "#fff3d6"}
      - &pause {kind: button, name: pause, text: II, label: Pause, bold: true, anchor: top-right, offset: [-4, 4], size: [50, 50], corner_radius: 25, background: "#ffffff18", sound: click}
      - &banner {kind: text, name: banner, anchor: center, offset: [0, -90], size: [90%, 60], font_size: 44, bold: true, overflow: shrink, color: "#ffe08a"}
  - name: hud
    variant: upright
    visible: false
    when: *upright
    design: *upright_design
    insets: {top: 80, bottom: 170}
    elements:
      - {<<: *round, offset: [14, 14]}
      - {kind: panel, offset: [0, 54], size: [fill, 26], padding: [0, 8], stack: {direction: row, gap: 8}, children: *scores}
      - *pause
      - *banner

  - name: sticks
    variant: wide
    visible: false
    touch_only: true
    when: *wide
    design: *wide_design
    elements: &sticks
      - &move {kind: stick, name: move, label: Move, anchor: bottom-left, offset: [14, -18], size: [140, 140], background: "#5ee7ff20", color: "#5ee7ff90"}
      - &aim {<<: *move, name: aim, label: Fire, anchor: bottom-right, offset: [-14, -18], background: "#ffb05020", color: "#ffb05090"}
      - &dash {kind: key, code: Space, text: Dash, font_size: 14, anchor: bottom-right, offset: [-158, -12]}
  - {name: sticks, variant: upright, visible: false, touch_only: true, when: *upright, design: *upright_design, elements: *sticks}

  # A phone that is a controller.
  - name: pad
    variant: wide
    visible: false
    device: controller
    when: *wide
    design: *wide_design
    elements:
      - &mine
        kind: panel
        anchor: top
        offset: [0, 60]
        size: [260, 54]
        children:
          - {kind: text, name: my_name, font_size: 24, bold: true, overflow: shrink}
          - {kind: progress, name: my_health, anchor: bottom, size: [fill, 12]}
      - {<<: *move, offset: [30, -50], size: [240, 240]}
      - {<<: *aim, offset: [-30, -50], size: [240, 240]}
      - &caption {kind: text, text: Move, color: "#9aa6d0", anchor: bottom-left, offset: [30, -14], size: [240, 30]}
      - {<<: *caption, text: Fire, anchor: bottom-right, offset: [-30, -14]}
      - {<<: *dash, anchor: bottom, offset: [0, -50], size: [120, 120], corner_radius: 60, font_size: 20}
      - *pause
  - name: pad
    variant: upright
    visible: false
    device: controller
    when: *upright
    design: *upright_design
    elements:
      - {<<: *mine, offset: [0, 120]}
      - {<<: *move, offset: [10, -90], size: [172, 172]}
      - {<<: *aim, offset: [-10, -90], size: [172, 172]}
      - {<<: *caption, offset: [10, -54], size: [172, 30]}
      - {<<: *caption, text: Fire, anchor: bottom-right, offset: [-10, -54], size: [172, 30]}
      - {<<: *dash, anchor: bottom, offset: [0, -290], size: [110, 110], corner_radius: 55, font_size: 20}
      - *pause

  - name: title
    variant: wide
    modal: true
    when: *wide
    design: *wide_design
    elements:
      - &logo {kind: image, image: arena/logo.png, label: Arena, anchor: center, offset: [0, -116], size: [380, 114]}
      - &tagline {kind: text, text: One river. Four friends. No end of embers., anchor: center, offset: [0, -44], size: [330, 28], font_size: 15, bold: true, background: "#0b0d1ac0", corner_radius: 14}
      - &button {kind: button, name: play, text: Play, anchor: center, offset: [0, 50], size: [170, 50], corner_radius: 25, font_size: 20, bold: true, color: "#1a0d12", background: "#ffb050", sound: click}
      - &record {kind: text, name: record, anchor: center, offset: [0, 98], size: [330, 24], font_size: 14, color: "#ffe08a", overflow: shrink}
  - name: title
    variant: upright
    modal: true
    when: *upright
    design: *upright_design
    elements:
      - {<<: *logo, offset: [0, -260]}
      - {<<: *tagline, offset: [0, -188]}
      - {<<: *button, offset: [0, 215], size: [220, 56], corner_radius: 28}
      - {<<: *record, offset: [0, 268]}

  # These menus are two cards each, side by side or one above the other.
  - name: lobby
    variant: wide
    modal: true
    visible: false
    when: *wide
    design: *wide_design
    elements:
      - &shade {kind: panel, within: view, background: "#0b0d1a90"}
      - kind: panel
        stack: &row {direction: row, justify: center, gap: 14}
        children: &lobby
          - &card
            kind: panel
            size: [350, 336]
            padding: 18
            corner_radius: 18
            background: "#141933f0"
            border_width: 1
            border_color: "#4d5a8c"
            children:
              - &heading {kind: text, text: Bring your friends, font_size: 22, bold: true, color: "#ffe08a", overflow: shrink}
              - {kind: qr, text: "{join_link}", offset: [0, 44], size: [140, 140], corner_radius: 8}
              - &small {kind: text, text: "Scan it, or go to\n{join_address}\nand type", anchor: top-right, offset: [0, 52], size: [164, 64], font_size: 14, color: "#b8c2e8", overflow: shrink}
              - {kind: text, name: code, text: "{join_code}", anchor: top-right, offset: [0, 120], size: [164, 50], font_size: 34, bold: true, overflow: shrink}
              - &seat {kind: text, name: seat1, text: Free seat, opacity: 0.3, anchor: bottom-left, offset: [0, -52], size: [153, 44], padding: [0, 8], corner_radius: 10, bold: true, background: "#ffffff14", color: "#5ee7ff"}
              - {<<: *seat, name: seat2, anchor: bottom-right, color: "#a6f06a"}
              - {<<: *seat, name: seat3, offset: [0, 0], color: "#c9a8ff"}
              - {<<: *seat, name: seat4, anchor: bottom-right, offset: [0, 0], color: "#fff3d6"}
          - <<: *card
            children:
              - {<<: *heading, name: goal, font_size: 18}
              - {<<: *small, anchor: top, offset: [0, 34], size: [fill, 56], font_size: 13, text: "The river slows you, but brings gifts,\nand embers in it take double damage.\nStand by a fallen friend to raise them."}
              - &controls
                kind: list
                name: controls
                offset: [0, 96]
                size: [fill, 88]
                row_height: 22
                font_size: 12
                columns: [{width: 66, color: "#ffb050"}, {width: 72}, {width: fill}, {width: 48}]
                rows:
                  - ["", MOVE, FIRE, DASH]
                  - [Keys, W A S D, Mouse or arrows, Space]
                  - [Gamepad, Left stick, Right stick, A]
                  - [Touch, Left stick, Right stick, Dash]
              - {<<: *button, name: start, text: Start, anchor: bottom, offset: [0, 0], size: [fill, 50]}
              - {kind: input, name: name, placeholder: Type your name, max_length: 16, anchor: bottom, offset: [0, -58], size: [fill, 48], align: center}
  - name: lobby
    variant: upright
    modal: true
    visible: false
    when: *upright
    design: *upright_design
    elements: [*shade, {kind: panel, stack: &column {direction: column, justify: center, gap: 12}, children: *lobby}]

  - name: pause
    variant: wide
    modal: true
    visible: false
    when: *wide
    design: *wide_design
    elements: &paused
      - *shade
      - <<: *card
        anchor: center
        size: [350, 356]
        children:
          - {<<: *heading, text: Paused}
          - {<<: *small, name: paused_by, text: "", anchor: top, offset: [0, 32], size: [fill, 20]}
          - {<<: *button, name: resume, text: Resume, anchor: top, offset: [0, 58], size: [fill, 50]}
          - {<<: *small, text: Music, anchor: top-left, offset: [0, 114], size: [66, 48], align: left}
          - {kind: slider, name: music, label: Music, value: 1, step: 0.1, anchor: top-right, offset: [0, 114], size: [248, 48], color: "#ffb050"}
          - &quiet {<<: *button, name: quit, text: Back to the lobby, anchor: top, offset: [0, 168], size: [fill, 50], font_size: 16, color: white, background: "#2c3560"}
          - {<<: *small, text: "Join at {join_address} with {join_code}", anchor: bottom, offset: [0, 4], size: [fill, 20], font_size: 12}
          - {<<: *controls, name: reminder, offset: [0, 226], size: [fill, 76], row_height: 19}
  - {name: pause, variant: upright, modal: true, visible: false, when: *upright, design: *upright_design, elements: *paused}

  - name: results
    variant: wide
    modal: true
    visible: false
    when: *wide
    design: *wide_design
    elements:
      - *shade
      - kind: panel
        stack: *row
        children: &results
          - <<: *card
            children:
              - {<<: *heading, name: outcome}
              - {<<: *button, name: again, text: Play again, anchor: bottom, offset: [0, -58], size: [fill, 50]}
              - {<<: *quiet, name: to_lobby, anchor: bottom, offset: [0, 0]}
              - {kind: list, name: results, offset: [0, 44], size: [fill, 136], row_height: 34, font_size: 18, bold: true, columns: [{width: fill}, {width: 80, align: right}]}
          - <<: *card
            children:
              - {<<: *heading, text: Best of all time}
              - {kind: list, name: best, text: No scores yet, offset: [0, 44], size: [fill, 256], row_height: 32, columns: [{width: 36, color: "#ffb050"}, {width: fill}, {width: 80, align: right}]}
  - name: results
    variant: upright
    modal: true
    visible: false
    when: *upright
    design: *upright_design
    elements: [*shade, {kind: panel, stack: *column, children: *results}]
