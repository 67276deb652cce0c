# Drag to dig through the earth, and lead the water to the cup. Later levels want two colours in
# the right shares.
format: 1
description: Dig through the earth to lead water to a cup, and mix its colours in the right shares.
players: 2
background: "#232838"
pixels_per_unit: 128  # of the earth, so that a tunnel's wall is smooth on a phone
layers: {solid: 1}
physics: {gravity: [0, -6]}
camera: {position: [0, 2.95], height: 6.2, aspect: 0.68, fit: contain}
scripts: [{use: Levels, params: {names: [first, second, third, fourth, fifth]}}]

fields:
  # burrow_water.py has this grid too.
  solid:
    <<: &grid {cells: [80, 120], rect: [-2, 0, 2, 6]}
    distance: {layers: [solid], reach: 0.2, far: 0.2}

fluids:
  water:
    <<: *grid
    obstacles: solid
    worldspace: [first, second, third, fourth, fifth]
    edges: {bottom: open, top: open}
    fill: []  # each level fills its own ponds
    emitters:
      - {name: tap, entity: tap, position: [0, -0.42], radius: 0.07, rate: 0, velocity: [0, -1.5], color: "#008fcc"}
    drains: [{entity: drain, radius: 0.22, rate: 1.2}]
    draw: {color: "#000000e0"}  # all water is dyed, and black under the dye keeps mixes rich

graphs:
  # Water that has fallen so far would leap out of the cup again, and a win would hang on luck.
  calm:
    - {reduce: "length(water.velocity) * water.level", op: max, into: fastest}
    # It lets go of slow water, since writing to a flow keeps that awake.
    - {emit: water.velocity, entity: cup, position: [0, 0.35], radius: 0.75, value: [0, 0], strength: "fastest > 0.5 ? 0.08 : 0"}

# These read nothing that changes, so each is drawn once, and a frame only copies it.
effects:
  landscape: {material: paint_landscape, rect: [-8, 4.5, 8, 9.5], cells: [1280, 400]}
  strata: {material: paint_strata, rect: [-2.2, 1.4, 2.2, 5.2], cells: [704, 608]}
  slabs: {material: paint_slabs, rect: [-8, -2.5, 8, 5.2], cells: [1440, 693]}

materials:
  paint_landscape:
    color: |
      sun = length(position - vec2(3.4, 5.75));
      air = mix(#ffe9c4, #6cbcf0, smoothstep(4.9, 6.7, y)) + #fff0c0 * 0.3 * exp(-1.6 * sun);
      day = mix(air, #fffbe6, smoothstep(0.27, 0.25, sun));
      puff = 0.7 * noise(x * 0.6 + 3, y * 2.2) + 0.3 * noise(x * 2.2, y * 5);
      sky = mix(day, #ffffff, 0.6 * smoothstep(0.6, 0.7, puff) * smoothstep(5.5, 5.9, y));
      far = smoothstep(0.012, -0.012, y - 5.2 - 0.55 * noise(x * 0.7, 1) - 0.06 * noise(x * 3, 2));
      near = smoothstep(0.012, -0.012, y - 5.05 - 0.34 * noise(x * 0.55, 7));
      mix(mix(sky, mix(#c9e3cf, #93c3c4, (y - 5) * 1.6), far), mix(#a9d48e, #7dbd84, (y - 5) * 3), near)
  paint_strata:
    color: |
      depth = (5 - y + 0.3 * noise(x * 0.7, y * 0.5) + 0.04 * noise(position * 5) + 0.06 * x) * 2.1;
      band = floor(depth);
      loam = mix(mix(#d9a25f, #b56a3c, depth / 8), #9a5a38, 0.55 * mod(band, 2) * (0.5 + random(band)));
      seams = 1 - 0.1 * smoothstep(0.8, 1, fract(depth)) + 0.05 * noise(x * 1.5, depth * 7);
      soil = loam * seams * (0.93 + 0.1 * noise(position * 45));
      // Some cells of a grid have a pebble.
      spot = floor(position * 4);
      from = fract(position * 4) - 0.3 - 0.4 * vec2(random(spot, 1), random(spot, 2));
      rim = length(rotate(from, random(spot, 3) - 0.5) * vec2(1, 1.5)) - 0.07 - 0.14 * random(spot, 4);
      pebble = smoothstep(0.02, -0.02, rim) * (random(spot) > 0.62);
      stony = mix(soil, loam * (0.7 + 0.55 * random(spot, 5)) + 0.6 * from.y + 0.03, pebble);
      hem = y - 4.86 + 0.05 * abs(sin(x * 14));
      mix(stony * (1 - 0.3 * smoothstep(-0.07, 0, hem)), mix(#4c9a3c, #86cf52, hem * 6), smoothstep(-0.005, 0.005, hem))
  paint_slabs:
    color: |
      bent = position + 0.3 * vec2(noise(position * 1.1), noise(position * 0.9 + 9)) + 0.03 * noise(position * 6);
      row = floor(bent.y * 2);
      along = bent.x * (0.8 + 0.5 * random(row)) + 7 * random(row, 1);
      within = vec2(fract(along), fract(bent.y * 2)) - 0.5;
      rim = length(max(abs(within) * vec2(1, 0.5) - vec2(0.38, 0.13), 0)) - 0.105;
      face = 0.9 + 0.2 * random(floor(along), row) + 0.14 * within.y + 0.07 * noise(position * 22);
      stone = mix(#30364c, #66708c, smoothstep(-2, 5.5, y)) * mix(0.68, face, smoothstep(0.008, -0.02, rim));
      hem = y - 4.86 + 0.05 * abs(sin(x * 14));
      mix(stone * (1 - 0.3 * smoothstep(-0.07, 0, hem)), mix(#4c9a3c, #86cf52, hem * 6), smoothstep(-0.005, 0.005, hem))
  sky: {color: "landscape.rgb"}
  bedrock: {color: "slabs.rgb"}
  earth:
    # A dark line along every edge, and a lip of light under those that face upward.
    color: |
      under_turf = smoothstep(4.87, 4.8, y);
      edge = smoothstep(-0.05, -0.015, solid);
      lip = smoothstep(-0.06, -0.02, sample(solid, position + vec2(0, 0.05)));
      mix(strata.rgb * (1 + 0.16 * lip * under_turf), #5b3220, 0.75 * edge * under_turf)
  tunnel:
    color: "mix(mix(#27304a, #46506e, y / 1.7), strata.rgb * vec3(0.42, 0.38, 0.42), smoothstep(1.45, 1.8, y)) * (0.68 + 0.32 * smoothstep(0, 0.2, solid))"
  rock:
    color: |
      facet = floor(4 * noise(rotate(position, 0.5) * vec2(1.6, 3.2)));
      mix(#66708c, #a3adc4, uv.y) * (0.88 + 0.06 * facet + 0.06 * noise(position * 30))
  grate:
    color: "vec4(mix(#4a536e, #8d97b0, uv.y), max(uv.y > 0.72, abs(fract(x * 6) - 0.5) < 0.16))"

sounds:
  dig: {synth: {wave: noise, frequency_hz: 1300, slide_to_hz: 400, duration_s: 0.14, attack_s: 0.01, volume: 0.25}, pitch: [0.75, 1.25]}
  tap: {synth: {wave: noise, frequency_hz: 2600, duration_s: 0.55, attack_s: 0.08, tremolo: 0.5, tremolo_hz: 22, volume: 0.22}}
  lost: {synth: {wave: triangle, frequency_hz: 330, notes: [0, -2, -5], note_s: 0.16, duration_s: 0.4, volume: 0.25}}
  click: {synth: {wave: triangle, frequency_hz: 700, slide_to_hz: 520, duration_s: 0.06, volume: 0.25}}
  won: {synth: {wave: triangle, frequency_hz: 523, notes: [0, 4, 7, 12, 16], note_s: 0.11, duration_s: 0.9, volume: 0.25}, priority: 1}

prefabs:
  earth:
    layer: solid
    shape: {kind: pixels}
    scripts: [{use: Diggable}]
    children:
      - material: earth
        shape:
          kind: polygon
          points: [[-2.1, 5], [2.1, 5], [2.1, 1.6], [1.6, 1.68], [1, 1.64], [0.4, 1.7], [-0.3, 1.65], [-0.9, 1.7], [-1.5, 1.66], [-2.1, 1.6]]
  rock:
    layer: solid
    sort_order: 2
    material: rock
    contour: {color: "#363c54", width: 0.03}
    shape:
      kind: polygon
      points: [[-0.5, -0.08], [-0.4, 0.16], [-0.08, 0.3], [0.28, 0.22], [0.5, 0], [0.4, -0.2], [0.05, -0.29], [-0.32, -0.24]]
  # Its entity is on the middle of its floor. burrow_water.py has the size of its inside.
  cup:
    sort_order: 3
    children:
      - {sort_order: -5, color: "#d8f0ff22", shape: {kind: polygon, points: [[-0.44, 0], [0.44, 0], [0.6, 1.1], [-0.6, 1.1]]}}
      - &glass {layer: solid, position: [-0.537, 0.52], rotation_deg: 8, color: "#b5d9ee", shape: {kind: capsule, size: [0.08, 1.24]}}
      - {<<: *glass, position: [0.537, 0.52], rotation_deg: -8}
      - {<<: *glass, position: [0, -0.06], rotation_deg: 0, shape: {kind: box, size: [0.98, 0.12], corner_radius: 0.04}}
      - &gleam {position: [-0.55, 0.55], rotation_deg: 8, color: "#ffffffd0", shape: {kind: capsule, size: [0.022, 1.1]}}
      - {<<: *gleam, position: [0.53, 0.55], rotation_deg: -8}
      - {<<: *gleam, position: [-0.38, 0.55], color: "#ffffff38", shape: {kind: capsule, size: [0.08, 0.86]}}
      - {<<: *gleam, position: [0, -0.04], rotation_deg: 0, shape: {kind: capsule, size: [0.8, 0.022]}}
      - &dash {position: [0, 0.6], shape: {kind: capsule, size: [0.12, 0.025]}}
      - {<<: *dash, position: [-0.4, 0.6]}
      - {<<: *dash, position: [-0.2, 0.6]}
      - {<<: *dash, position: [0.2, 0.6]}
      - {<<: *dash, position: [0.4, 0.6]}
      - {name: badge, position: [0.56, 0.6], shape: {kind: circle, radius: 0.11}, contour: {color: white, width: 0.025}}
  drain:
    sort_order: 3
    color: "#10131d"
    shape: {kind: circle, radius: 0.19}
    contour: {color: "#c2553c", width: 0.045}
    children:
      - &bar {color: "#8d97b0", shape: {kind: capsule, size: [0.03, 0.29]}}
      - {<<: *bar, position: [-0.075, 0], scale: [1, 0.85]}
      - {<<: *bar, position: [0.075, 0], scale: [1, 0.85]}
  tap:
    sort_order: 3
    children:
      - &brass {position: [-0.42, -0.36], color: "#b9803c", shape: {kind: box, size: [0.08, 0.74]}}
      - {<<: *brass, position: [-0.3, 0], shape: {kind: box, size: [0.3, 0.08]}}
      - {<<: *brass, position: [0, -0.26], shape: {kind: box, size: [0.14, 0.16]}}
      - {<<: *brass, position: [0, -0.33], color: "#e6b574", shape: {kind: capsule, size: [0.2, 0.06]}}
      - {color: "#00a5ee", shape: {kind: box, size: [0.5, 0.44], corner_radius: 0.12}, contour: {color: "#e6b574", width: 0.04}}
      - {name: count, text: {text: "0", font_size: 0.28, bold: true}}
      - name: wheel
        position: [-0.42, 0]
        children:
          - &spoke {color: "#e8503f", shape: {kind: capsule, size: [0.28, 0.07]}}
          - {<<: *spoke, rotation_deg: 90}
          - {color: "#ffe3b3", shape: {kind: circle, radius: 0.04}}
  tree:
    children:
      - {position: [0, 0.22], color: "#7a4a2c", shape: {kind: box, size: [0.09, 0.44]}}
      - &leaves {position: [0.18, 0.5], color: "#3f9150", shape: {kind: circle, radius: 0.2}}
      - {<<: *leaves, position: [-0.17, 0.52], color: "#4ba357"}
      - {<<: *leaves, position: [0, 0.68], color: "#5db75e", scale: [1.15, 1.15]}
      - {<<: *leaves, position: [0.06, 0.75], color: "#7ccb6c", scale: [0.5, 0.5]}
  # As children of the earth, these two are dug away with it.
  dot: {layer: default, color: "#fff3d6b0", shape: {kind: circle, radius: 0.035}}
  bone:
    layer: default
    children:
      - {color: "#f0dcb4", shape: {kind: box, size: [0.26, 0.05]}}
      - &knob {position: [0.14, 0.028], color: "#f0dcb4", shape: {kind: circle, radius: 0.036}}
      - {<<: *knob, position: [0.14, -0.028]}
      - {<<: *knob, position: [-0.14, 0.028]}
      - {<<: *knob, position: [-0.14, -0.028]}
  crumbs:
    sort_order: 4
    particles: {destroy_when_done: true, bursts: [{count: 7}], lifetime: [0.3, 0.6], area: [0.2, 0.2], speed: [0.4, 1.3], gravity: [0, -5], sizes: [0.06, 0.05, 0], colors: ["#e8b877", "#8a5230"]}
  confetti:
    sort_order: 5
    particles: {destroy_when_done: true, bursts: [{count: 90}], lifetime: [1, 1.8], area: [0.8, 0], speed: [1.5, 4.2], spread_deg: 80, gravity: [0, -4], sizes: [0.09, 0.07, 0], colors: [white, "#ffe14d", "#ff7ab0", "#6fe0ff"]}

entities:
  - {name: sky, sort_order: -4, position: [0, 10], material: sky, shape: {kind: box, size: [32, 10.2]}}
  - {name: tunnels, sort_order: -3, position: [0, 2.45], material: tunnel, shape: {kind: box, size: [4.2, 5]}}
  - name: bedrock
    sort_order: 1
    children:
      - &cliff
        layer: solid
        material: bedrock
        shape:
          kind: polygon
          points: [[16, 5], [1.97, 5], [1.92, 4.5], [1.98, 3.9], [1.9, 3.3], [1.97, 2.6], [1.9, 2], [1.96, 1.3], [1.88, 0.6], [1.94, 0], [0, 0], [0, -8], [16, -8]]
      - {<<: *cliff, scale: [-1, 1]}
  - name: meadow
    sort_order: -2
    children:
      - {position: [-2.75, 4.98], prefab: tree}
      - {position: [-4.6, 4.98], prefab: tree, scale: [-0.75, 0.75]}
      - {position: [2.6, 4.98], prefab: tree, scale: [-0.65, 0.65]}
      - {position: [4.7, 4.98], prefab: tree, scale: [0.9, 0.9]}
      - &lawn
        position: [5, 4.95]
        color: transparent
        shape: {kind: box, size: [6, 0.08]}
        grass: {density: 26, height: [0.05, 0.16], width: 0.035, colors: ["#6dbb48", "#86cf52", "#5aa843"]}
      - {<<: *lawn, position: [-5, 4.95]}
  # What misses the cup falls through this, and out of the fluid's open edge.
  - name: grate
    position: [0, 0.09]
    material: grate
    shape: {kind: box, size: [4, 0.18]}

worldspaces:
  first:
    scripts:
      - use: BurrowLevel
        params:
          title: Breaking ground
          advice: Drag to dig a way down, and fill the cup to its line.
          recipe: {blue: 1}
          hollows: [{rect: [-1.35, 3.7, 0.15, 4.35], paint: blue}]
    entities:
      - name: earth
        prefab: earth
        children:
          - {prefab: bone, position: [-1.1, 2.4], rotation_deg: 25}
          - {prefab: dot, position: [-0.42, 3.5]}
          - {prefab: dot, position: [-0.22, 3.32]}
          - {prefab: dot, position: [-0.02, 3.14]}
          - {prefab: dot, position: [0.17, 2.94]}
          - {prefab: dot, position: [0.33, 2.71]}
          - {prefab: dot, position: [0.44, 2.45]}
          - {prefab: dot, position: [0.49, 2.18]}
          - {prefab: dot, position: [0.5, 1.9]}
      - &cup {name: cup, prefab: cup, position: [0.5, 0.3]}

  second:
    scripts:
      - use: BurrowLevel
        params:
          title: The long way round
          advice: Rock cannot be dug, and a drain gives nothing back.
          recipe: {blue: 1}
          hollows:
            - {rect: [-1.5, 3.95, 0.1, 4.55], paint: blue}
            - {rect: [-1.7, 2.95, -0.2, 3.5]}
    entities:
      - &earth {name: earth, prefab: earth}
      - {<<: *cup, position: [-0.3, 0.3]}
      - {name: drain, prefab: drain, position: [-0.95, 3.12]}
      - prefab: rock
        shape: {points: [[-2, 3.2], [-1.6, 3.02], [-0.95, 2.93], [-0.3, 3.02], [0, 3.25], [0.22, 3.05], [0.12, 2.72], [-0.5, 2.52], [-1.3, 2.45], [-2, 2.6]]}
      - {prefab: rock, position: [1.35, 4.15], rotation_deg: 25}
      - {prefab: rock, position: [1.35, 2.15], rotation_deg: 200, scale: [1.1, 1.1]}

  third:
    scripts:
      - use: BurrowLevel
        params:
          title: Half and half
          advice: Blue and yellow make green. Bring as much of each.
          recipe: {blue: 1, yellow: 1}
          hollows:
            - {rect: [-1.6, 4, -0.6, 4.5], paint: blue}
            - {rect: [0.6, 4, 1.6, 4.5], paint: yellow}
            - {rect: [0.85, 2.75, 1.7, 3.3]}
    entities:
      - *earth
      - {<<: *cup, position: [0, 0.3]}
      - {name: drain, prefab: drain, position: [1.27, 2.92]}
      - {prefab: rock, position: [-0.5, 3.3], rotation_deg: 35, scale: [1.1, 1]}
      - {prefab: rock, position: [1.3, 2.5], rotation_deg: 180, scale: [1.3, 0.9]}

  fourth:
    scripts:
      - use: BurrowLevel
        params:
          title: Hold some back
          advice: Only half of the red is wanted. What lies below a hole stays.
          recipe: {yellow: 2, red: 1}
          hollows:
            - {rect: [-1.45, 3.4, -0.95, 4.55], paint: yellow}
            - {rect: [0.95, 3.4, 1.45, 4.55], paint: red}
    entities:
      - *earth
      - {<<: *cup, position: [0, 0.3]}
      - {prefab: rock, position: [-0.15, 4.2], rotation_deg: 80, scale: [0.9, 0.9]}
      - {prefab: rock, position: [-1.3, 2.3], rotation_deg: -25}
      - {prefab: rock, position: [1.25, 2.45], rotation_deg: 200}

  fifth:
    scripts:
      - use: BurrowLevel
        params:
          title: Measure for measure
          advice: Each touch of the tap pours one measure. Dig its way first.
          recipe: {blue: 2, red: 3}
          hollows: [{rect: [0.5, 3.85, 1.6, 4.35], paint: red}]
          measures: 6
    entities:
      - {<<: *earth, children: [{prefab: bone, position: [1.2, 2.2], rotation_deg: -30}]}
      - {<<: *cup, position: [-0.2, 0.3]}
      - {name: tap, prefab: tap, position: [-1, 5.7]}
      - {prefab: rock, position: [-1.25, 3.5], rotation_deg: -35, scale: [1.3, 1]}
      - {prefab: rock, position: [1.15, 3.2], rotation_deg: 20, scale: [1.2, 1]}

screens:
  - name: hud
    variant: upright
    when: {max_aspect: 1.1}
    design: {width: 390, height: 700}
    insets: {top: 72, bottom: 96}
    elements:
      - kind: panel
        anchor: top
        offset: [0, 6]
        size: [374, 68]
        padding: [6, 8]
        <<: &card {background: "#1a1f30e6", corner_radius: 16}
        stack: {direction: column, gap: 2}
        children:
          - kind: panel
            size: [fill, 36]
            stack: {direction: row, gap: 6}
            children:
              - &previous
                <<: &button {kind: button, sound: click, background: "#39425f", corner_radius: 11, font_size: 14, bold: true}
                name: previous
                text: "‹"
                label: Previous level
                font_size: 24
                padding: [0, 0, 4, 0]
                size: [36, 36]
              - &following {<<: *previous, name: following, text: "›", label: Next level}
              - &title
                kind: panel
                size: [fill, 36]
                children:
                  - {kind: text, name: title, size: [fill, 22], font_size: 18, bold: true, color: "#ffe3b3", overflow: shrink}
                  - {kind: text, name: standing, anchor: bottom, size: [fill, 14], font_size: 11, color: "#c3cce3"}
              - &restart {<<: *button, name: restart, text: Restart, size: [72, 36]}
          - &advice {kind: text, name: advice, size: [fill, 18], font_size: 12.5, color: "#c3cce3"}
      - kind: panel
        <<: *card
        anchor: bottom
        offset: [0, -6]
        size: [374, 88]
        padding: [6, 12]
        stack: {direction: column, gap: 4, justify: center}
        children:
          - kind: panel
            size: [fill, 24]
            stack: {direction: row, justify: spread}
            children:
              - &cup_label {kind: text, text: Cup, size: [84, 20], font_size: 14, bold: true, align: left}
              - &fullness {kind: progress, name: fullness, label: How full the cup is, size: [170, 14], corner_radius: 7, track_color: "#ffffff22"}
              - &percent {<<: *cup_label, name: percent, text: "0%", align: right}
          - kind: panel
            name: mixing
            size: [fill, 46]
            stack: {direction: row, justify: spread}
            children:
              - &wanted
                kind: panel
                size: [84, 42]
                children:
                  - &swatch {kind: panel, name: wanted, size: [22, 22], corner_radius: 11, border_width: 2, border_color: white}
                  - &caption {kind: text, text: Wanted, offset: [27, 0], size: [56, 22], font_size: 13, bold: true, align: left}
                  - &detail {kind: text, name: recipe, anchor: bottom-left, size: [84, 18], font_size: 11, color: "#c3cce3", align: left, overflow: shrink}
              # The two paints meet inside the bracket when the mix is right.
              - &mix
                kind: panel
                size: [170, 14]
                background: "#ffffff22"
                corner_radius: 7
                children:
                  - {kind: panel, name: mix_rest, corner_radius: 7}
                  - kind: progress
                    name: mix
                    label: The share of the first colour
                    size: [fill, fill]
                    corner_radius: 7
                    track_color: transparent
                    children: [{kind: panel, name: bracket, anchor: center, size: [34, 24], corner_radius: 6, border_width: 2, border_color: white}]
              - &present
                kind: panel
                size: [84, 42]
                children:
                  - {<<: *swatch, name: present, anchor: top-right}
                  - {<<: *caption, text: Now, offset: [0, 0], align: right}
                  - {<<: *detail, name: shares, align: right}

  - name: hud
    variant: wide
    when: {min_aspect: 1.1}
    design: {width: 760, height: 440}
    insets: {left: 222, right: 222}
    elements:
      - kind: panel
        <<: *card
        anchor: left
        offset: [14, 0]
        size: [202, 150]
        padding: [10, 16]
        stack: {direction: column, gap: 4, justify: center}
        children:
          - *title
          - {<<: *advice, size: [fill, 46]}
          - {kind: panel, size: [fill, 40], stack: {direction: row, gap: 8, justify: center}, children: [*previous, *restart, *following]}
      - kind: panel
        <<: *card
        anchor: right
        offset: [-14, 0]
        size: [202, 150]
        padding: [10, 16]
        stack: {direction: column, gap: 6, justify: center}
        children:
          - {kind: panel, size: [fill, 20], stack: {direction: row, justify: spread}, children: [*cup_label, *percent]}
          - *fullness
          - kind: panel
            name: mixing
            size: [fill, 76]
            stack: {direction: column, gap: 8, justify: center}
            children:
              - {kind: panel, size: [fill, 42], stack: {direction: row, justify: spread}, children: [*wanted, *present]}
              - *mix

  - name: won
    visible: false
    design: &dialog_design {width: 390, height: 440}
    elements:
      - &dialog
        kind: panel
        <<: *card
        anchor: center
        offset: [0, -40]
        size: [250, 168]
        padding: 16
        border_width: 2
        border_color: "#8fdc6a"
        stack: {direction: column, gap: 8, justify: center}
        children:
          - &verdict {kind: text, text: Just right!, font_size: 24, bold: true, color: "#ffe3b3"}
          - &onward {<<: *button, name: onward, size: [fill, 44], font_size: 16, color: "#14300a", background: "#8fdc6a"}
          - {<<: *button, name: again, text: Play again, size: [fill, 44], font_size: 16}

  - name: lost
    visible: false
    design: *dialog_design
    elements:
      - <<: *dialog
        size: [250, 116]
        border_color: "#ff9a6b"
        children:
          - {<<: *verdict, name: loss, font_size: 20}
          - {<<: *onward, name: retry, text: Try again, color: "#3a1605", background: "#ff9a6b"}
