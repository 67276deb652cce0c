# Drag walls, pumps and one-way flaps into the pond, and turn them by their handles, so that the
# current carries five lanterns from the jetty to the lotus.
format: 1
description: Steer a current with walls, pumps and flaps, so that it carries five lanterns to the lotus.
players: 2
background: "#14233a"
layers: {land: 1, pieces: 2, lanterns: 3, lights: 4, surface: 5}
physics: {gravity: [0, 0]}
camera: {height: 2.66, aspect: 1.565, fit: contain, turn: portrait}
scripts:
  - {use: Levels, params: {names: [first, second, third, fourth, fifth, sixth]}}
  - use: Guide
    params:
      touch: Drag a piece from the tray, and turn it by its handle.
      keys: "Drag a piece in, and turn its handle. Keys: Space takes, arrows move, Q/E turn, X puts back, H hint, C clear, P/N level"
      gamepad: A takes, d-pad moves, bumpers turn, B puts back, Y hint, X clear, triggers change level

fields:
  solid:
    <<: &grid {cells: [200, 125], rect: [-2, -1.25, 2, 1.25]}
    distance: {layers: [land, pieces], reach: 0.3, far: 0.3}
  water.velocity: {<<: *grid, flow: {obstacles: solid, pressure: water.pressure}}
  water.pressure: *grid
  water.dye: {<<: *grid, channels: 3}
  # Threads of light trail from these specks wherever the water moves.
  specks: {<<: *grid, initial: "random(position) > 0.992"}
  silk: *grid

# This is what `fluids:` stands for, written out and then changed.
graphs:
  water:
    params: {bed_drag: 0.2}
    nodes:
      - advect: [water.velocity, water.dye, silk]
        by: water.velocity
        fade: {water.velocity: bed_drag, water.dye: 0.5, silk: 1.1}
      - {drain: water.velocity, entity: spring, radius: 0.2, rate: -0.45}
      - {drain: water.velocity, entity: whirlpool, radius: 0.2, rate: 0.45}
      - {emit: water.velocity, entity: pump1, radius: 0.24, value: [1.5, 0]}
      - {emit: water.velocity, entity: pump2, radius: 0.24, value: [1.5, 0]}
      - {emit: water.dye, entity: spring, radius: 0.16, value: "#35e0d8 * (0.45 + 0.3 * sin(4 * t))", strength: 0.3}
      - {emit: water.dye, entity: pump1, radius: 0.11, value: "#ff6fae", strength: 0.4}
      - {emit: water.dye, entity: pump2, radius: 0.11, value: "#a98bff", strength: 0.4}
      - {out: silk, expr: "min(silk + specks * length(water.velocity) * 0.9, 1.5)"}
      - {diffuse: water.velocity, rate: 0.002}
      - {project: water.velocity}

# The water is shaded once on a grid, and that picture is then enlarged.
textures:
  glow: {layers: [lights], material: halo, cells: [100, 63], rect: [-2, -1.25, 2, 1.25]}
  pond: {layers: [surface], material: water, cells: [280, 175], rect: [-2, -1.25, 2, 1.25]}

materials:
  halo:
    blend: additive
    margin: 0.42
    color: "color.rgb * 0.5 * pow(1 - clamp(distance / 0.42, 0, 1), 3)"
  water:
    color: |
      shore = min(solid, -distance);
      depth = smoothstep(0, 0.3, shore);
      bed = mix(#12687c, #0a3a5e, depth) + #06202a * (y * 0.25 + noise(position * 2.2));
      shade = 0.6 + 0.4 * smoothstep(-0.03, 0.07, sample(solid, position + vec2(-0.035, 0.045)));
      lap = smoothstep(0.035, 0.005, abs(shore - 0.02 - 0.012 * sin(t * 1.6 + x * 5 + y * 7)));
      lit = bed * shade + water.dye * 0.62 + #9ff3ff * (silk * 0.4 + lap * 0.1);
      lit + min(glow.rgb, 0.6) * (0.8 + silk)
  pond: {margin: 0.04, color: "mix(#33516b, pond.rgb, coverage)"}
  paper:
    color: "mix(color.rgb * vec3(0.95, 0.62, 0.45), #fffbe6, smoothstep(0.5, 0.05, length(uv - 0.5)))"
  lotus:
    params: {bloom: 0}
    color: |
      from = rotate(uv - 0.5, t * 0.12) * 2;
      r = length(from) / (0.66 + 0.24 * bloom);
      turn = atan(from.y, from.x);
      soft = pixel * 8;
      outer = smoothstep(soft, -soft, r - 0.62 - 0.38 * pow(abs(cos(4 * turn)), 0.9));
      inner = smoothstep(soft, -soft, r - 0.36 - 0.32 * abs(sin(4 * turn)));
      heart = smoothstep(soft, -soft, r - 0.2);
      petals = mix(mix(#a8386f, #ff9cc4, r), mix(#f777ae, #ffe9f2, r * 1.5), inner);
      ring = smoothstep(0.035, 0.01, abs(length(from) - 0.95)) * (0.5 + 0.3 * sin(12 * turn + t * 2));
      vec4(mix(#ffdf9e, mix(petals, #ffd166, heart), outer), max(outer, ring))
  whirlpool:
    color: |
      from = (uv - 0.5) * 2;
      r = length(from);
      arms = smoothstep(0.3, 1, sin(3 * atan(from.y, from.x) + 11 * sqrt(r) + t * 5));
      vec4(mix(#030a18, #86dcf0, arms * smoothstep(0.1, 0.8, r) * 0.8), smoothstep(1, 0.45, r))
  ghost:
    margin: 0.03
    color: "vec4(1, 1, 1, (0.6 + 0.3 * sin(t * 6)) * smoothstep(0.014, 0.004, abs(distance)) + 0.15 * coverage)"

sounds:
  night:  # the stream, and crickets on its banks
    loop: true
    bus: ambience
    synth:
      - {wave: noise, frequency_hz: 500, slide_to_hz: 800, duration_s: 9, sustain: true, volume: 0.14, tremolo: 0.35, tremolo_hz: 0.33}
      - {frequency_hz: 4100, notes: [0, 0, 0, null, null, null, null, 0, 0, 0], note_s: 0.09, duration_s: 0.07, attack_s: 0.02, delay_s: 1, volume: 0.012}
      - {frequency_hz: 3700, notes: [0, 0, 0, 0], note_s: 0.1, duration_s: 0.08, attack_s: 0.02, delay_s: 5.2, volume: 0.01}
  chime: {synth: [{frequency_hz: 587, duration_s: 1.6, volume: 0.25}, {frequency_hz: 1620, duration_s: 0.7, volume: 0.05}]}
  fizzle: {synth: {wave: noise, frequency_hz: 4000, slide_to_hz: 900, duration_s: 0.4, attack_s: 0.04, volume: 0.08}, pitch: [0.8, 1.2]}
  plop: {synth: {frequency_hz: 280, slide_to_hz: 720, duration_s: 0.12, volume: 0.3}, pitch: [0.9, 1.1]}
  click: {synth: {wave: triangle, frequency_hz: 700, slide_to_hz: 520, duration_s: 0.06, volume: 0.25}}
  won: {synth: {wave: triangle, frequency_hz: 523, notes: [0, 4, 7, 12, 16], note_s: 0.11, duration_s: 0.9, volume: 0.25}, priority: 1}

prefabs:
  lantern:
    layer: lanterns
    sort_order: 6
    material: paper
    rotation_deg: 20
    shape: {kind: box, size: [0.11, 0.11], corner_radius: 0.035}
    collider: {friction: 0, mask: [land, pieces]}
    body: {carried_by: water, angular_velocity_deg: 25}
    children: [{layer: lights, sort_order: -20, color: "#ff9d3c", shape: {kind: circle, radius: 0.03}}]
  wall:
    sort_order: 8
    layer: pieces
    color: "#a86a3d"
    shape: &plank {kind: capsule, size: [0.8, 0.09]}
    collider: {friction: 0}
    children:
      - {layer: default, color: "#e9b77c", shape: {kind: capsule, size: [0.77, 0.06]}}
      - &nail {layer: default, position: [-0.3, 0], color: "#7a4a28", shape: {kind: circle, radius: 0.014}}
      - {<<: *nail, position: [0.3, 0]}
  pump:
    sort_order: 8
    color: "#ff6fae"
    shape: &disc {kind: circle, radius: 0.125}
    children:
      - {color: "#2b1d3f", shape: {kind: circle, radius: 0.1}}
      - &chevron
        position: [0.045, 0]
        children:
          - {position: [-0.035, 0.028], rotation_deg: -40, shape: &stroke {kind: capsule, size: [0.115, 0.028]}}
          - {position: [-0.035, -0.028], rotation_deg: 40, shape: *stroke}
  flap:
    sort_order: 8
    scripts: [{use: Flap}]
    children:
      - &leaf
        name: upper
        position: [0, 0.31]
        rotation_deg: -90
        children:
          - {layer: pieces, position: [0.15, 0], color: "#9df0c0", shape: {kind: capsule, size: [0.35, 0.045]}, collider: {friction: 0}}
          - {layer: pieces, color: "#3fae83", shape: {kind: circle, radius: 0.06}}
      - {<<: *leaf, name: lower, position: [0, -0.31], rotation_deg: 90}
      - {<<: *chevron, position: [0.2, 0], scale: [0.7, 0.7]}
  # Its dark rim shows even in the bright jet of a pump.
  handle:
    layer: default
    sort_order: 3
    shape: &knob {kind: circle, radius: 0.062}
    contour: {color: &rim "#0c1829", width: 0.024}
    children: [{position: [-0.19, 0], sort_order: -4, color: *rim, shape: &stem {kind: capsule, size: [0.4, 0.022]}}]
  wall_ghost: {material: ghost, shape: *plank}
  pump_ghost:
    material: ghost
    shape: *disc
    children:
      - {<<: *chevron, position: [0.32, 0]}
      - &ghost_stem {material: ghost, position: [0.3, 0], shape: {<<: *stem, size: [0.32, 0.022]}}
      - &ghost_knob {material: ghost, position: [0.52, 0], shape: *knob}
  flap_ghost:
    material: ghost
    shape: {kind: capsule, size: [0.08, 0.7]}
    children: [{<<: *chevron, position: [0.2, 0]}, *ghost_stem, *ghost_knob]
  bank: {layer: land, sort_order: 1, color: "#33516b", shape: {kind: circle, radius: 0.3}, collider: {friction: 0}}
  jetty:
    sort_order: 7
    children:
      - &board {position: [0, 0], color: "#b9814f", shape: {kind: box, size: [0.07, 0.34], corner_radius: 0.015}}
      - {<<: *board, position: [-0.08, 0.01], color: "#a56f42"}
      - {<<: *board, position: [-0.16, -0.005]}
  whirlpool: {material: whirlpool, shape: {kind: circle, radius: 0.32}}
  lotus:
    sort_order: 5
    material: lotus
    shape: {kind: circle, radius: 0.26}
    children: [{layer: lights, sort_order: -20, color: "#c2457f", shape: {kind: circle, radius: 0.1}}]

entities:
  - name: shore
    sound: {play: night, everywhere: true}
    children:
      - {layer: surface, sort_order: -9, color: transparent, shape: {kind: box, size: [4, 2.5]}}
      - {sort_order: -2, material: pond, shape: {kind: box, size: [4, 2.5], corner_radius: 0.1}}
      - &edge {layer: land, position: [0, 1.75], color: transparent, shape: {kind: box, size: [6, 1]}, collider: {friction: 0}}
      - {<<: *edge, position: [0, -1.75]}
      - {<<: *edge, position: [2.5, 0], rotation_deg: 90}
      - {<<: *edge, position: [-2.5, 0], rotation_deg: 90}
  - name: icons
    position: [20, 0]
    children:
      - {name: wall_icon, children: [{prefab: wall, rotation_deg: 45}]}
      - {name: pump_icon, children: [{prefab: pump, scale: [2.2, 2.2]}]}
      - {name: flap_icon, children: [{prefab: flap, scripts: [], overrides: {upper: {rotation_deg: -55}, lower: {rotation_deg: 55}}, position: [-0.1, 0]}]}

worldspaces:
  first:
    scripts:
      - {use: Tray, params: {stock: {wall: 1}}}
      - use: LanternLevel
        params:
          title: Two ways round
          advice: Shut the way to the whirlpool with the wall.
          solution: [[wall, -0.5, -0.9, 90]]
    entities:
      - {name: jetty, prefab: jetty, position: [-1.85, -0.62], children: [&spring {name: spring}]}
      - {name: whirlpool, prefab: whirlpool, position: [1.55, -0.35]}
      - {name: lotus, prefab: lotus, position: [0.45, 0.85]}
      - {prefab: bank, position: [0, -0.12], shape: {kind: capsule, size: [2.1, 0.92]}}
      - {prefab: bank, position: [-0.35, 0.12], shape: {kind: circle, radius: 0.46}}

  second:
    scripts:
      - {use: Tray, params: {stock: {pump: 1}}}
      - use: LanternLevel
        params:
          title: Still water
          advice: A pump draws from behind, and pushes ahead.
          solution: [[pump, -1.2, 0.6, -20]]
    entities:
      - {name: jetty, prefab: jetty, position: [-1.85, 0.7]}
      - {name: lotus, prefab: lotus, position: [0.55, -0.12]}
      - {prefab: bank, position: [1.1, 0.7], shape: {kind: circle, radius: 0.34}}
      - {prefab: bank, position: [-0.8, -0.68], rotation_deg: -12, shape: {kind: capsule, size: [1.2, 0.56]}}

  third:
    scripts:
      - {use: Tray, params: {stock: {wall: 2}}}
      - use: LanternLevel
        params:
          title: Three streams
          advice: Water takes every way that is open.
          solution: [[wall, -0.6, -0.98, 60], [wall, -0.5, 0, 90]]
    entities:
      - {name: jetty, prefab: jetty, position: [-1.85, -0.35], children: [*spring]}
      - {name: whirlpool, prefab: whirlpool, position: [1.55, -0.2]}
      - {name: lotus, prefab: lotus, position: [0.45, 0.98]}
      - {prefab: bank, position: [-0.1, -0.5], shape: {kind: capsule, size: [2.1, 0.46]}}
      - {prefab: bank, position: [0.05, 0.48], shape: {kind: capsule, size: [2, 0.42]}}

  fourth:
    scripts:
      - {use: Tray, params: {stock: {flap: 1}}}
      - use: LanternLevel
        params:
          title: The tide
          advice: A flap lets water through one way only.
          solution: [[flap, 0.5, 0.92, 180]]
          tide_period_s: 2.4
          burn_s: 12
    entities:
      - {name: jetty, prefab: jetty, position: [-0.9, -1.1], rotation_deg: 90}
      - {name: lotus, prefab: lotus, position: [1.3, -0.88]}
      - name: tide
        position: [-0.7, 0.92]
        rotation_deg: 180
        sort_order: 4
        children:
          - name: blades
            children:
              - &blade {color: "#c5d0ff", shape: {kind: capsule, size: [0.44, 0.05]}}
              - {<<: *blade, rotation_deg: 60}
              - {<<: *blade, rotation_deg: 120}
              - {color: "#2a3566", shape: {kind: circle, radius: 0.06}}
      - &ring {prefab: bank, shape: {kind: box, size: [2.7, 1.2], corner_radius: 0.5}}

  fifth:
    scripts:
      - {use: Tray, params: {stock: {pump: 2}}}
      - use: LanternLevel
        params:
          title: Upstream
          advice: There is no wall, so outrun the whirlpool.
          solution: [[pump, -1.68, 0.1, 90], [pump, -0.6, 0.92, 0]]
    entities:
      - {name: jetty, prefab: jetty, position: [-1.85, -0.8], children: [*spring]}
      - {name: whirlpool, prefab: whirlpool, position: [-0.2, -0.92]}
      - {name: lotus, prefab: lotus, position: [1.2, 0.9]}
      - *ring

  sixth:
    scripts:
      - {use: Tray, params: {stock: {wall: 1, flap: 1, pump: 1}}}
      - use: LanternLevel
        params:
          title: The ladder
          advice: Every piece can shut a way, if it faces the stream.
          solution: [[wall, -1.68, 0, 0], [flap, 0, 0, -90], [pump, 0.9, -0.92, 0]]
          burn_s: 10
    entities:
      - {name: jetty, prefab: jetty, position: [-1.85, -0.8], children: [*spring]}
      - {name: whirlpool, prefab: whirlpool, position: [-0.85, 0.92]}
      - {name: lotus, prefab: lotus, position: [1.68, 0.15]}
      - &rung {prefab: bank, position: [-0.83, 0], shape: {kind: box, size: [1.04, 1.2], corner_radius: 0.36}}
      - {<<: *rung, position: [0.83, 0]}

screens:
  - name: hud
    variant: upright
    when: {max_aspect: 0.8}
    design: {width: 390, height: 700}
    insets: {top: 100, bottom: 106}
    elements:
      - &heading
        kind: panel
        size: [fill, 100]
        padding: [8, 12, 2, 12]
        stack: {direction: column, gap: 4}
        children:
          - &title_row
            kind: panel
            size: [fill, 44]
            stack: {direction: row, gap: 8, justify: center}
            children:
              - &previous
                <<: &button {kind: button, sound: click, background: "#223a57", corner_radius: 12, font_size: 14}
                name: previous
                text: "‹"
                label: Previous pond
                font_size: 26
                padding: [0, 0, 4, 0]
                size: [44, 44]
              - &title
                kind: panel
                size: [210, 44]
                children:
                  - {kind: text, name: title, size: [fill, 28], font_size: 21, bold: true, overflow: shrink}
                  - {kind: text, name: standing, anchor: bottom, size: [fill, 16], font_size: 11, color: "#93b1d1"}
              - &following {<<: *previous, name: following, text: "›", label: Next pond}
          - &meter
            kind: panel
            size: [310, 18]
            stack: {direction: row, gap: 8}
            children:
              - {kind: text, text: Bring five lanterns to the lotus, size: [186, 18], font_size: 13, color: "#ffd9a0", align: right}
              - kind: progress
                name: progress
                label: Lanterns brought home
                size: [fill, 6]
                color: "#ffc15e"
                track_color: "#ffffff1c"
              - {kind: text, name: count, size: [38, 14], font_size: 11, color: "#ffd9a0", align: left}
          - &advice {kind: text, name: advice, size: [fill, 18], font_size: 13, color: "#c5d8ee"}
      - &controls {kind: text, name: controls, anchor: bottom, offset: [0, -76], size: [366, 30], font_size: 12, color: "#93b1d1"}
      - &tray
        kind: panel
        anchor: bottom
        size: [fill, 76]
        stack: {direction: row, gap: 8, justify: center}
        children:
          - &wall
            <<: &slot
              kind: panel
              size: [66, 66]
              padding: 5
              background: "#0c1829"
              corner_radius: 14
              border_width: 1
              border_color: "#4f7aa3"
            name: wall
            label: Walls
            holds: {entity: wall_icon, rect: &icon [-0.42, -0.42, 0.42, 0.42]}
            children:
              - &left {kind: text, name: wall_left, anchor: bottom-right, size: [14, 16], font_size: 13, bold: true}
          - &pump
            <<: *slot
            name: pump
            label: Pumps
            holds: {entity: pump_icon, rect: *icon}
            children: [{<<: *left, name: pump_left}]
          - &flap
            <<: *slot
            name: flap
            label: Flaps
            holds: {entity: flap_icon, rect: *icon}
            children: [{<<: *left, name: flap_left}]
          - &hint {<<: *button, name: hint, text: Hint, size: [66, 44]}
          - &clear {<<: *hint, name: clear, text: Clear}

  - name: hud
    variant: square
    when: {min_aspect: 0.8, max_aspect: 1.3}
    design: {width: 640, height: 600}
    insets: {top: 106, bottom: 110, left: 8, right: 8}
    elements:
      - {<<: *heading, offset: [0, 6]}
      - {<<: *controls, offset: [0, -82], size: [620, 24]}
      - {<<: *tray, offset: [0, -6]}

  - name: hud
    variant: wide
    when: {min_aspect: 1.3}
    design: {width: 700, height: 440}
    insets: {top: 54, right: 92, bottom: 38, left: 8}
    elements:
      - kind: panel
        size: [fill, 54]
        padding: [8, 16, 2, 18]
        stack: {direction: row, gap: 8}
        children: [*previous, {<<: *title, size: [170, 44]}, *following, {kind: panel}, *meter]
      - {kind: panel, anchor: bottom, size: [fill, 40], padding: [0, 96, 4, 6], stack: {direction: column},
         children: [*advice, {kind: text, name: controls, size: [fill, 18], font_size: 11, color: "#93b1d1"}]}
      - kind: panel
        anchor: right
        size: [96, fill]
        padding: [56, 8, 6, 0]
        stack: {direction: column, gap: 8, justify: center}
        children: [*wall, *pump, *flap, *hint, *clear]

  - name: won
    visible: false
    modal: true
    design: {width: 390, height: 390}
    elements:
      - kind: panel
        anchor: center
        size: [250, 184]
        padding: 18
        background: "#0c1829e8"
        corner_radius: 20
        border_width: 1
        border_color: "#ffc15e66"
        stack: {direction: column, gap: 10, justify: center}
        children:
          - {kind: text, text: The lotus is open, font_size: 22, bold: true, color: "#ffe3b3"}
          - {<<: *button, name: onward, size: [fill, 46], font_size: 16, bold: true, color: "#3a2200", background: "#ffc15e"}
          - {<<: *button, name: again, text: Play again, size: [fill, 46], font_size: 16}
