# Pinball on default physics settings. It plays itself until somebody joins.
format: 1
description: Score all you can with three balls, on a table with a pool of real water.
players: 1
background: "#070d1d"
layers: {pool: 1}
physics: {gravity: [0, -9]}
camera: {position: [0.3, 6.75], height: 13.7, aspect: 0.52, fit: contain}
leaderboards:
  scores: {keep: highest, size: 3}
scripts:
  - use: Pinball
  - use: Guide
    params:
      screen: guide
      keys: "Hold Space, and let go to launch.\nLeft and right arrows flip."
      touch: "Hold Launch, and let go.\nLeft and Right flip."
      gamepad: "Hold A, and let go to launch.\nThe bumpers flip."

fields:
  pool: {cells: [48, 48], rect: [-1.2, 5.7, 1.2, 8.1], distance: {layers: [pool], reach: 0.1}}
fluids:
  water:
    cells: [48, 48]
    rect: [-1.2, 5.7, 1.2, 8.1]
    obstacles: pool
    draw: {color: "#38e4ffb0"}
    fill:  # in steps, whose corners lie within the bowl's wall
      - [-1.1, 6.5, 1.1, 6.65]
      - [-1, 6.3, 1, 6.5]
      - [-0.85, 6.1, 0.85, 6.3]
      - [-0.65, 5.95, 0.65, 6.1]
      - [-0.4, 5.8, 0.4, 5.95]

materials:
  board:
    color: |
      r = length(position - vec2(0, 6.9));
      mix(#0f2444, #262a66, y / 13) + #0b3a48 * max(1 - r / 4.5, 0) + 0.022 * smoothstep(0.47, 0.5, abs(fract(r * 1.25) - 0.5))
  glow: {blend: additive, color: "vec4(color.rgb, color.a * pow(max(1 - length(2 * uv - 1), 0), 1.5))"}
  steel: {color: "mix(#ffffff, #8194b8, smoothstep(0.1, 0.75, length(uv - vec2(0.36, 0.68))))"}

sounds:
  knock: {synth: [{wave: noise, frequency_hz: 3000, duration_s: 0.025, volume: 0.2}, {frequency_hz: 900, duration_s: 0.05, volume: 0.12}], pitch: [0.9, 1.15]}
  ding: {synth: [{frequency_hz: 880, duration_s: 0.5, volume: 0.22}, {frequency_hz: 2430, duration_s: 0.2, volume: 0.07}], pitch: [0.97, 1.03]}
  lamp: {synth: {wave: square, frequency_hz: 990, notes: [0, 7], note_s: 0.06, duration_s: 0.1, volume: 0.08}}
  thump: {synth: [{frequency_hz: 150, slide_to_hz: 60, duration_s: 0.12, volume: 0.35}, {wave: noise, frequency_hz: 1500, duration_s: 0.04, volume: 0.18}]}
  splash: {synth: {wave: noise, frequency_hz: 3500, slide_to_hz: 700, duration_s: 0.5, attack_s: 0.02, volume: 0.3}}
  lost: {synth: {wave: triangle, frequency_hz: 330, notes: [0, -2, -5, -12], note_s: 0.14, duration_s: 0.3, volume: 0.25}}
  click: {synth: {wave: triangle, frequency_hz: 700, slide_to_hz: 520, duration_s: 0.06, volume: 0.25}}

prefabs:
  ball:
    position: [3.3, 2.3]  # above the plunger's reach
    layer: pool
    sort_order: 1
    material: steel
    shape: {kind: circle, radius: 0.2}
    collider: {elasticity: 1, friction: 0, sound: knock}
    body: {density: 3, fixed_rotation: true}
    children:
      - {sort_order: -1, particles: {simulated: true, rate: 120, lifetime: 0.22, speed: 0, sizes: [0.34, 0.08], colors: ["#7fe3ff38", "#7fe3ff00"]}}

entities:
  - {sort_order: -5, position: [0.3, 5], scissor: [-4, -4.9, 4, 9], material: board, shape: {kind: box, size: [6.6, 16.6], corner_radius: 3.3}}
  - {sort_order: -4, position: [3.3, 4.65], color: "#070d1d70", shape: {kind: box, size: [0.6, 9.1]}}

  - name: top  # 36 pieces, each 5 degrees on from the last
    position: [0.3, 10]
    children:
      - children: &quarter
          - children: &three
              - rotation_deg: 2.5
                children: &piece
                  - &rail {position: [3.297, 0], color: "#8fb8e8", shape: {kind: capsule, size: [0.1, 0.388]}, collider: {elasticity: 0.4}}
              - {rotation_deg: 7.5, children: *piece}
              - {rotation_deg: 12.5, children: *piece}
              - {position: [2.974, 0.392], sort_order: -2, color: "#ffc85780", shape: {kind: circle, radius: 0.04}}
          - {rotation_deg: 15, children: *three}
          - {rotation_deg: 30, children: *three}
          - {rotation_deg: 45, children: *three}
          - {rotation_deg: 60, children: *three}
          - {rotation_deg: 75, children: *three}
      - {scale: [-1, 1], children: *quarter}
  - {<<: *rail, position: [-3, 5.05], shape: {size: [0.1, 10], kind: capsule}}
  - {<<: *rail, position: [3.6, 5.05], shape: {size: [0.1, 10], kind: capsule}}
  - {<<: *rail, position: [3, 4.65], shape: {size: [0.1, 9.2], kind: capsule}}
  - {<<: *rail, position: [0.3, 0.1], sort_order: 4, shape: {size: [6.7, 0.1], kind: capsule}}
  - {name: gate, position: [3.29, 9.43], rotation_deg: 35, color: "#ffc857", shape: {kind: capsule, size: [0.7, 0.05]}, collider: {one_way: true}}
  - {name: stop, position: [-2.19, 11.91], color: "#ffc857", shape: {kind: circle, radius: 0.19}, collider: {elasticity: 0.6}}

  - name: plunger
    position: [3.3, 1.2]
    body: {kind: kinematic}
    children:
      - &rod {position: [0, -0.4], color: "#5f7cab", shape: {kind: box, size: [0.1, 0.8]}}
      - {color: "#ff5d73", shape: {kind: box, size: [0.44, 0.2], corner_radius: 0.04}, collider: {}}
  - {position: [3.3, 0.47], color: "#8fb8e8", shape: {kind: box, size: [0.28, 0.74], corner_radius: 0.05}}

  - {position: [0, 12.3], sort_order: -2, color: "#8f9ce8", text: {text: "ALL THREE  1,000", font_size: 0.22, bold: true}}
  - name: rollovers
    position: [0, 11.45]
    children:
      - &rollover
        name: left
        position: [-0.9, 0]
        color: "#4a5f9e"
        shape: {kind: capsule, size: [0.5, 0.05]}
        collider: {sensor: true, sound: lamp}
        properties: {points: 50, color: "#4a5f9e"}
        children: [{name: lamp, position: [0, 0.3], color: "#3a4784", shape: {kind: circle, radius: 0.11}}]
      - {<<: *rollover, name: middle, position: [0, 0]}
      - {<<: *rollover, name: right, position: [0.9, 0]}
  - &guide {<<: *rail, position: [-1.35, 11.5], shape: {kind: capsule, size: [0.1, 0.7]}}
  - {<<: *guide, position: [-0.45, 11.5]}
  - {<<: *guide, position: [0.45, 11.5]}
  - {<<: *guide, position: [1.35, 11.5]}

  - {name: left_bumper, prefab: prefabs/bumper.yaml, position: [-1.35, 9]}
  - {name: right_bumper, prefab: prefabs/bumper.yaml, position: [1.35, 9]}
  - {name: middle_bumper, prefab: prefabs/bumper.yaml, position: [0, 9.95]}

  - name: pool
    position: [0, 6.9]
    children:
      - &bowl
        layer: pool
        color: "#d9ecff"
        collider: {elasticity: 0.3}
        shape:
          kind: polygon
          points: [[0, -1.1], [0.191, -1.083], [0.376, -1.034], [0.55, -0.953], [0.707, -0.843], [0.843, -0.707], [0.953, -0.55], [1.034, -0.376], [1.083, -0.191], [1.1, 0], [1.22, 0.16],
            [1.22, 0], [1.201, -0.212], [1.146, -0.417], [1.057, -0.61], [0.935, -0.784], [0.784, -0.935], [0.61, -1.057], [0.417, -1.146], [0.212, -1.201], [0, -1.22]]
      - {<<: *bowl, scale: [-1, 1]}
      # The cover has no collider, so it holds the spray and lets the ball through.
      - &cover {<<: *bowl, scale: [1, -1], collider: null, color: "#7fe3ff24"}
      - {<<: *cover, scale: [-1, -1]}
      - {name: surface, position: [0, -0.3], visible: false, shape: {kind: box, size: [1.9, 0.05]}, collider: {sensor: true}}
      - {sort_order: -2, position: [0, 1.5], color: "#7fe3ff", text: {text: POOL  250, font_size: 0.24, bold: true}}
      - {sort_order: -3, color: "#7fe3ff58", material: glow, position: [0, -0.55], shape: {kind: circle, radius: 1.7}}
  - scissor: [-1, 5.66, 1, 7]  # hides the kicker's rod while it is down
    children:
      - {name: kicker, position: [0, 5.73], color: "#ffc857", shape: {kind: capsule, size: [0.7, 0.14]}, collider: {}, body: {kind: kinematic}, children: [{<<: *rod, color: "#ffc857"}]}

  - name: left_side
    children: &side
      - {<<: *rail, position: [-2.4, 3.3], shape: {kind: capsule, size: [0.1, 1.46]}}
      - {<<: *rail, position: [-1.91, 2.295], rotation_deg: 56.5, shape: {kind: capsule, size: [0.1, 1.275]}}
      - {<<: *rail, color: "#22407a", contour: {color: "#8fb8e8", width: 0.1}, position: [-3.05, 5.3], shape: {kind: polygon, points: [[0, 1.1], [0.68, 0], [0, -0.6]]}}
      - {<<: *rail, color: "#4a2d6b", contour: {color: "#8fb8e8", width: 0.07}, position: [0, 0], shape: {kind: polygon, points: [[-1.85, 4.14], [-1.85, 2.95], [-1.21, 2.56]]}}
      - name: slingshot
        position: [-1.51, 3.37]
        rotation_deg: 21.4
        color: "#ff5d73"
        shape: {kind: capsule, size: [0.13, 1.7]}
        collider: {elasticity: 1.15, sound: thump}
        properties: {points: 10, color: "#ff5d73"}
      - &arrow {position: [-1.35, 4.95], rotation_deg: 22, sort_order: -2, color: "#2fd4f050", shape: {kind: polygon, points: [[0, 0.14], [0.2, -0.04], [0.2, -0.16], [0, 0.02], [-0.2, -0.16], [-0.2, -0.04]]}}
      - {<<: *arrow, position: [-1.52, 5.37], color: "#2fd4f090"}
      - {<<: *arrow, position: [-1.69, 5.79], color: "#2fd4f0"}
  - {position: [0, 3.55], sort_order: -2, rotation_deg: 45, color: "#ffc85718", contour: {color: "#ffc85790", width: 0.03}, shape: {kind: box, size: [0.7, 0.7], corner_radius: 0.08}, children: [
      {color: "#ffc857b0", shape: {kind: box, size: [0.28, 0.28], corner_radius: 0.04}}]}
  - {name: right_side, scale: [-1, 1], children: *side}
  - {name: left_flipper, prefab: prefabs/flipper.yaml, position: [-1.35, 1.9]}
  - {name: right_flipper, prefab: prefabs/flipper.yaml, position: [1.35, 1.9], scale: [-1, 1]}

  - {name: drain, position: [0, 0.42], visible: false, shape: {kind: box, size: [5.9, 0.05]}, collider: {sensor: true, sound: lost}}
  - {sort_order: 3, color: "#0b1730", contour: {color: "#8fb8e8", width: 0.1}, shape: {kind: polygon, points: [[-3.05, 0.05], [3.05, 0.05], [3.05, 2], [0.9, 0.9], [-0.9, 0.9], [-3.05, 2]]}}
  - {sort_order: 4, position: [0, 0.48], color: "#ffc857", text: {text: P I N B A L L, font_size: 0.36, bold: true}}

screens:
  - name: hud
    variant: upright
    when: {max_aspect: 1}
    design: {width: 390, height: 640}
    insets: {top: 64}
    elements:
      - kind: panel
        anchor: top
        offset: [0, 10]
        size: [290, 52]
        children:
          - &label {kind: text, text: SCORE, size: [50%, 14], font_size: 11, bold: true, align: left, color: "#8fb8e8"}
          - &score {kind: text, name: score, text: "0", offset: [0, 14], size: [70%, 38], font_size: 30, bold: true, align: left, color: "#fff3dc"}
          - {<<: *label, text: BALLS, anchor: top-right, align: right}
          - {<<: *score, name: balls, text: "3", anchor: top-right, size: [25%, 38], align: right, color: "#ffc857"}
  - name: hud
    variant: wide
    when: {min_aspect: 1}
    design: {width: 640, height: 400}
    insets: {left: 200, right: 200, top: 6, bottom: 6}
    elements:
      - kind: panel
        anchor: center
        offset: [-215, -40]
        size: [170, 130]
        stack: {direction: column, align: end}
        children:
          - {<<: *label, align: right}
          - {<<: *score, offset: [0, 0], size: [fill, 54], font_size: 36, align: right, vertical_align: top, overflow: shrink}
          - {<<: *label, text: BALLS, align: right}
          - {<<: *score, name: balls, text: "3", offset: [0, 0], size: [fill, 40], align: right, vertical_align: top, color: "#ffc857"}
      - kind: panel
        anchor: center
        offset: [215, -40]
        size: [170, 130]
        stack: {direction: column, align: start}
        children:
          - {<<: *label, text: BEST}
          - {<<: *score, name: best, offset: [0, 0], size: [fill, 40], vertical_align: top, overflow: shrink, color: "#5dffc8"}
  - name: guide
    variant: upright
    visible: false
    when: {max_aspect: 1}
    design: {width: 390, height: 640}
    elements:
      - {kind: panel, within: game, anchor: bottom, offset: [-12, 0], size: [216, 56], padding: [2, 10], background: "#070d1d",
         border_width: 2, border_color: "#8fb8e8", corner_radius: 12,
         stack: {direction: column}, children: &guide_words [
          {kind: text, text: Score all you can, size: [fill, 20], font_size: 14, bold: true, align: left, color: "#ffc857"},
          {kind: text, name: controls, size: [fill, fill], font_size: 12, align: left, vertical_align: top, color: "#fff3dc"}]}
  - {name: guide, variant: wide, visible: false, when: {min_aspect: 1}, design: {width: 640, height: 400},
      elements: [{kind: panel, anchor: center, offset: [220, 0], size: [180, 66], stack: {direction: column}, children: *guide_words}]}
  - name: touch
    variant: wide
    touch_only: true
    when: {min_aspect: 1}
    design: {width: 640, height: 400}
    elements:
      - &key {kind: key, code: ArrowLeft, text: Left, anchor: bottom-left, offset: [10, -8], size: [130, 60], corner_radius: 18, bold: true, background: "#ffc857", color: "#10203c"}
      - &right {<<: *key, code: ArrowRight, text: Right, anchor: bottom-right, offset: [-10, -8]}
      - &launch {<<: *right, code: Space, text: Launch, offset: [-10, -76], size: [90, 60], background: "#ff5d73"}
  - {name: touch, variant: upright, touch_only: true, when: {max_aspect: 1}, design: {width: 390, height: 640}, insets: {bottom: 72},
      elements: [*key, *right, {<<: *launch, anchor: bottom, offset: [0, -8]}]}
  - name: game_over
    visible: false
    design: {width: 390, height: 480}
    elements:
      - kind: panel
        within: game
        anchor: center
        size: [230, 200]
        padding: [12, 20]
        background: "#070d1d"
        corner_radius: 20
        border_width: 2
        border_color: "#8fb8e8"
        stack: {direction: column, gap: 4, justify: center}
        children:
          - {kind: text, text: Game over, size: [fill, 40], font_size: 28, bold: true, color: "#fff3dc"}
          - &name {kind: text, name: name1, size: [fill, 20], padding: [0, 60, 0, 0], font_size: 14, align: left, overflow: shrink, color: "#8fb8e8", children: [
              &points {kind: text, name: points1, anchor: right, offset: [60, 0], size: [56, 20], font_size: 14, bold: true, align: right, overflow: shrink, color: "#fff3dc"}]}
          - {<<: *name, name: name2, children: [{<<: *points, name: points2}]}
          - {<<: *name, name: name3, children: [{<<: *points, name: points3}]}
          - {kind: button, name: restart, sound: click, text: Play again, size: [150, 44], bold: true, background: "#ffc857", color: "#10203c"}
