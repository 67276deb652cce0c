# A castle from night to sunrise and round again. The pointer carries a lantern, swings the lamps
# and stirs the moat. `python -m tools.castle` paints the art afresh, all in daylight colours.
format: 1
description: Carry a lantern through a castle of torches, wind and water, from night to sunrise.
tick_hz: 30
players: 4
background: "#070a24"
pixels_per_unit: 16
pixel_perfect: true
layers: {solid: 1, far: 2, fire: 3, deck: 4}
physics: {substeps: 2, iterations: 10}
# It frames the least that must show: the keep. Most wide screens see 480x270 of the art, or more.
camera:
  {position: [15, 8.5625], height: 15, aspect: 0.95, fit: contain, bounds: [-13, 0, 43, 38],
   aperture: 0.1}
scripts:
  - use: Days
  - use: Lamplighter
  - use: Guide
    params:
      screen: guide
      keys: "It follows the mouse, swings the lamps and stirs the moat."
      touch: "Drag it past the lamps, or through the moat. Hold it at a side to look along."
atlases: {props: castle/props.json}

lighting:
  occluders: [solid]
  unlit: [far]
  glowing: [fire]
  glow: 0.7
  bounce: 0.3
  penetration: 0.6
  reach: 8
  water: {clarity: 5, caustics: 0.7, shafts: 0.5}
  bloom: {strength: 0.3, radius: 0.8}
  tone_map: filmic

wind: {cells: [72, 30], rect: [-3, 3, 33, 18], obstacles: [solid], velocity: [3.4, 0], gusts: 0.9, gust_size: 9}

fields:
  banks: {cells: [42, 27], rect: &moat [3, 2, 10, 6.5], distance: {layers: [solid], reach: 0.4}}

fluids:
  moat:
    cells: [42, 27]
    rect: *moat
    obstacles: banks
    fill: [[3, 2, 9.4, 5.35]]
    emitters: [{position: [7.6875, 3.625], radius: 0.45, velocity: [-0.7, 0.9], pours: false}]
    draw: {sort_order: -3, color: "#58c0e028"}

materials:
  # In far things' art, red is haze, green is the sun's or the moon's shine, and blue is land.
  distant:
    params: {zenith: [0, 0, 0], middle: [0, 0, 0], horizon: [0, 0, 0], land: [0, 0, 0], shine: [0, 0, 0]}
    color: |
      air = color.r < 0.5 ? mix(zenith, middle, 2 * color.r) : mix(middle, horizon, 2 * color.r - 1);
      mix(mix(air, land, color.b), shine, color.g)

# What glows is in front of all else, so that nothing need be drawn again to hide it.

sounds:
  wind:  # with a bell far off
    loop: true
    bus: ambience
    synth:
      - {wave: noise, frequency_hz: 220, slide_to_hz: 520, duration_s: 16, sustain: true, volume: 0.2, tremolo: 0.6, tremolo_hz: 0.19}
      - {frequency_hz: 196, notes: [0, 0], note_s: 2.5, duration_s: 5, delay_s: 7, attack_s: 0.01, volume: 0.05}
      - {frequency_hz: 470, notes: [0, 0], note_s: 2.5, duration_s: 3, delay_s: 7, attack_s: 0.01, volume: 0.02}
  crackle:
    loop: true
    bus: ambience
    synth:
      - {wave: noise, frequency_hz: 120, duration_s: 5, sustain: true, volume: 0.05}
      - {wave: noise, frequency_hz: 3000, notes: [0, null, 5, null, null, -7, 2, null, null, null, 9, null, -3], note_s: 0.37, duration_s: 0.02, attack_s: 0.002, volume: 0.05}
  swish: {synth: {wave: noise, frequency_hz: 600, slide_to_hz: 1800, duration_s: 0.5, attack_s: 0.1, volume: 0.15}}

prefabs:
  torch:
    layer: fire
    sort_order: 10
    sprite: {atlas: props, animation: flame, pivot: [0.4, 0.2222]}
    light: &firelight {kind: point, color: "#ff9c48", intensity: 2.2, radius: 3.5, falloff: 3, flicker: 0.25}
  lantern:
    sprite: {atlas: props, frame: lantern_0, pivot: [0.4286, 0.4]}
    light: {<<: *firelight, color: "#ffb060", flicker: 0.1}
    children: [{position: [-0.0625, -0.125], layer: fire, sort_order: 10, sprite: {atlas: props, frame: pane_0, pivot: [0, 0]}}]
  hanging_lantern:
    children:
      - {name: chain, sort_order: -1, color: "#625f7a", chain: &chain {end: [0, -0.625], links: 2, thickness: 0.0625, density: 8, drag: 0.9, end_on: lamp}}
      - name: lamp
        prefab: lantern
        position: [0, -0.9375]
        shape: {kind: circle, radius: 0.2}
        collider: {mask: []}
        body: {mass: 0.5, drag: 1.2, fixed_rotation: true}
  cresset:
    children:
      - {name: chain, sort_order: -1, color: "#625f7a", chain: *chain}
      - name: lamp
        position: [0, -1.25]
        sprite: {atlas: props, frame: cresset_0, pivot: [0.4444, 0.3333]}
        shape: {kind: circle, radius: 0.2}
        collider: {mask: []}
        body: {mass: 0.5, drag: 2, fixed_rotation: true}
        children:
          - {prefab: torch, position: [0, 0.125], light: {intensity: 1.6}}
          - position: [0, 0.375]
            layer: fire
            sort_order: 11
            particles: &sparks
              {rate: 9, prewarm: true, lifetime: [0.6, 1.6], speed: [0.5, 1.5], spread_deg: 50,
               gravity: [0, 2], carried_by: wind, drag: 1.5, flutter: 1, sizes: [0.0625],
               colors: ["#ffe488", "#ffb238", "#f2701e", "#b8321e00"], collide: {layers: [solid], then: bounce}}
  chandelier:
    children:
      - {name: chain, sort_order: -1, color: "#2b2740", chain: {<<: *chain, end: [0, -1.875], links: 3}}
      - name: lamp
        position: [0, -2]
        sprite: {atlas: props, frame: chandelier_0, pivot: [0.4706, 0.7143]}
        light: {<<: *firelight, color: "#ffb060", intensity: 1.4, radius: 3.5, size: 0.2, flicker: 0.1}
        shape: {kind: circle, radius: 0.2}
        collider: {mask: []}
        body: {mass: 1, drag: 0.25, fixed_rotation: true, velocity: [0.6, 0]}
        children: [{position: [-0.5, 0], layer: fire, sort_order: 10, sprite: {atlas: props, animation: candles, pivot: [0, 0]}}]
  pennant: {sprite: {atlas: props, animation: pennant, pivot: [0, 0.4444]}}
  crystal: {light: {kind: point, color: "#40d0ff", intensity: 2.2, radius: 4, falloff: 3, size: 0.2}}
  firefly:
    layer: fire
    sort_order: 10
    color: "#e4ff80"
    sprite: {atlas: props, frame: speck_0}
    light: {kind: decal, color: "#c0ff60", intensity: 0.9, radius: 0.5, flicker: 0.7}
  bat: {sprite: {atlas: props, animation: bat}}
  fish: {sprite: {atlas: props, animation: fish}}

entities:
  - {name: ambient, sound: {play: wind, everywhere: true}, light: {kind: ambient}}
  - {name: skylight, light: {kind: sky}}
  - {name: beams, light: {kind: directional, intensity: 2.4, size_deg: 1.5}}

  - name: distance
    layer: far
    sort_order: -10
    children:
      - {material: distant, position: &middle [15, 8.5625], sprite: {image: castle/sky.png, endless: x}}
      - {material: distant, color: black, position: [15, 57], shape: {kind: box, size: [56, 40]}}  # for a very tall view
      - name: stars
        position: [15, 23]
        particles: &stars
          {atlas: props, frame: speck_0, rate: 55, prewarm: true, lifetime: [6, 14], area: [50, 28], speed: 0,
           sizes: [0.0625], colors: ["#9cb4ff00", "#9cb4ff90", "#ffffffe0", "#9cb4ff70", "#9cb4ff00"]}
      - {name: planets, position: [15, 23], particles: {<<: *stars, frame: twinkle_0, rate: 2.5, sizes: [0.3125]}}
      - {name: moon, sprite: {image: castle/moon.png}}
      - {name: sun, sprite: {image: castle/halo.png}, children: [{sprite: {image: castle/sun.png}}]}
      - {prefab: castle/clouds.yaml, scripts: [{use: Drift, params: {speed: 0.12, between: [-21, 51]}}]}
      - {name: bats, position: [8.25, 15], scripts: [{use: Swarm, params: {prefab: bat, count: 4, reach: [1.6, 0.9]}}]}
      - name: ranges
        parallax: [0.4, 1]
        parallax_origin: *middle
        children: [{prefab: castle/mountains.yaml}, {prefab: castle/hills.yaml}]
      - {prefab: castle/lowland.yaml}

  - {name: backdrop, prefab: castle/back.yaml, sort_order: -5}
  - {name: glow, prefab: castle/glow.yaml, layer: fire, sort_order: 10}
  - {name: windows, prefab: castle/windows.yaml, layer: fire, sort_order: 10}
  - {prefab: pennant, position: [22, 16.5625]}
  - {prefab: pennant, position: [18.1875, 15.875], sprite: {speed: 1.15}}
  - {prefab: pennant, position: [11.125, 15.25], sprite: {speed: 0.9}}
  - {name: fish, position: [6.5, 4], sort_order: -2, scripts: [{use: Shoal, params: {reach: [1.9, 0.7]}}]}

  - name: rock
    prefab: castle/rock.yaml
    layer: solid
    sort_order: 1
    merge: true
    fill: {image: castle/bedrock.png}
  - {name: depths, position: [15, -20], sort_order: 1, color: "#0b0a16", shape: {kind: box, size: [56, 40]}}
  - name: walls
    prefab: castle/walls.yaml
    layer: solid
    sort_order: 1
    merge: true
    fill: {image: castle/masonry.png}
    contour: {color: "#45415c", width: 0.0625}
  - {name: timbers, prefab: castle/timbers.yaml, layer: solid, sort_order: 1, color: "#7a4a34"}
  - {name: crust, prefab: castle/front.yaml, sort_order: 2}

  - name: turf
    sort_order: 3
    grass: {density: 14, height: [0.12, 0.7], colors: ["#2f7046", "#529447", "#529447", "#8aba52", "#c8dc78"], stiffness: 3}
    children:
      - color: transparent
        shape: {kind: polygon, points: [[-13, 7.1875], [-9.375, 7.125], [-5.625, 7.5], [-1.875, 7], [0.625, 6.8125], [2.5, 6.5625], [3.25, 6.5], [-13, 6.375]]}
      - {position: [25, 6.4375], color: transparent, shape: {kind: box, size: [2.2, 0.125]}}
      - {position: [26.0625, 2.125], color: transparent, shape: {kind: box, size: [2, 0.125]}}
  # The bridge is only painted, so this catches the leaves.
  - {position: [6.25, 6.4375], layer: deck, color: transparent, shape: {kind: box, size: [6, 0.25]}}

  - name: lamps
    children:
      - {name: oak, prefab: hanging_lantern, position: [3.53125, 9]}
      - {name: gate, prefab: cresset, position: [7.46875, 9.5625]}
      - {name: west, prefab: chandelier, position: [13.90625, 10.625]}
      - {name: east, prefab: chandelier, position: [17.71875, 10.625], overrides: {lamp: {body: {velocity: [-0.4, 0]}}}}
      - {name: dungeon, prefab: hanging_lantern, position: [14.15625, 6.0625]}

  - name: fires
    children:
      - {name: bridge, prefab: torch, sound: crackle, position: [6.125, 7.75], light: {intensity: 1.2, radius: 3}}
      - {name: passage, prefab: torch, position: [10.1875, 7.5]}
      - {name: winch, prefab: torch, position: [11.25, 9.9375], sprite: {speed: 1.1}}
      - {name: library, prefab: torch, sound: {play: crackle, pitch: 0.87}, position: [22.375, 9.875], sprite: {speed: 0.9}, light: {radius: 4}}
      - {name: cellar, prefab: torch, position: [16.8125, 5], sprite: {speed: 1.2}, light: {intensity: 1.6, radius: 3}}
      - {name: mine, prefab: lantern, position: [1.5625, 3.25], light: {intensity: 1.7}}
      - {name: cell, prefab: torch, position: [10.375, 5], light: {intensity: 1.3, radius: 2.5}}
      - name: hearth
        position: [15.8125, 6.875]
        layer: fire
        sort_order: 10
        sprite: {atlas: props, animation: blaze, pivot: [0.5, 0.2857]}
        light: {<<: *firelight, color: "#ff8438", intensity: 1.8, radius: 4, size: 0.25}
      - name: forge
        position: [22.375, 7.125]
        layer: fire
        sort_order: 10
        sprite: {atlas: props, animation: blaze, source: [2, 4, 12, 10], pivot: [0.5, 0.3]}
        light: {<<: *firelight, color: "#ff7038", intensity: 2.8, radius: 4}
      - name: beacon
        prefab: torch
        position: [24.5, 7.125]
        children:
          - {position: [0, -0.625], layer: default, sort_order: -15, sprite: {atlas: props, frame: brazier_0, pivot: [0.4444, 0]}}
          - {name: embers, position: [0, 0.25], particles: *sparks}
      - name: anvil
        position: [21.25, 6.9375]
        layer: fire
        sort_order: 11
        particles:
          {<<: *sparks, rate: 0, bursts: [{count: 12, every: 1.6}], lifetime: [0.5, 1.1], speed: [2, 4.5], spread_deg: 130,
           gravity: [0, -9], drag: 0.3}

  - name: magic
    children:
      - {name: orb, prefab: crystal, position: [21.25, 11.6875], light: {color: "#c070ff", intensity: 2, radius: 3.2, flicker: 0.15}}
      - {name: blue, prefab: crystal, position: [17.5, 2.1875]}
      - {name: hanging, prefab: crystal, position: [20.6875, 4.8125], light: {intensity: 1.8, radius: 3.5}}
      - {name: violet, prefab: crystal, position: [23.5625, 2.5625], light: {color: "#c060ff"}}
      - {name: mushrooms, prefab: crystal, position: [13, 2.125], light: {color: "#60ffa0", intensity: 2, radius: 3}}
      - {name: hoard, prefab: crystal, position: [20.125, 2.625], light: {color: "#ffb860", intensity: 1, radius: 3}}
      - {name: culvert, prefab: crystal, position: [7, 3.75], light: {color: "#70f0e0", intensity: 0.8, radius: 3.5}}

  - {position: [10.28125, 6.03125], color: &silk "#ffffffa0", web: {anchors: [[1.1, 0], [0, -0.9]], rings: 2}}
  - {position: [11.90625, 10.59375], color: *silk, web: {anchors: [[-0.8, 0], [0, -0.8]], rings: 1}}
  - {position: [18.28125, 4.78125], color: "#ffffff80", web: {anchors: [[0.75, 0.1], [0.35, 0.7], [-0.75, 0.6], [-0.6, -0.85], [0.2, -0.8]], rings: 2}}

  - name: smoke
    position: [17, 12.875]
    sort_order: -4
    particles:
      {atlas: props, frame: puff_0, rate: 7, prewarm: true, lifetime: [3, 4.5], speed: [0.7, 1], spread_deg: 20, gravity: [-0.3, 0.7], carried_by: wind,
       drag: 0.35, flutter: 0.6, sizes: [0.2, 0.55, 0.9], colors: ["#ece6de90", "#c9c6cf48", "#c9c6cf00"]}
  - name: leaves
    position: [1.75, 10.25]
    particles:
      {atlas: props, frame: leaf_0, rate: 2, prewarm: true, lifetime: [6, 9], area: [4, 2], speed: 0, gravity: [0, -1.4],
       carried_by: wind, drag: 2, flutter: 1.2, spin_deg: [-200, 200], sizes: [0.1875],
       collide: {layers: [solid, deck], then: stick}}
  - name: mist
    position: [6.5, 5.75]
    sort_order: -2
    particles:
      {atlas: props, frame: wisp_0, rate: 2.2, prewarm: true, lifetime: [4, 6], area: [4, 0.6], speed: 0, carried_by: wind, drag: 0.03,
       flutter: 2, sizes: [2], colors: ["#ffffff00", "#ffffff70", "#ffffff70", "#ffffff00"]}
  - {name: fireflies, position: [2.75, 7.75], scripts: [{use: Swarm, params: {count: 22, reach: [4.2, 1.1]}}]}
  - {name: spores, position: [18.75, 3.5], scripts: [{use: Swarm, params: {count: 8, reach: [5.5, 1.4]}}]}

screens:
  - name: hud
    visible: false
    design: {width: 390, height: 390}
    elements:
      - {kind: slider, name: hour, label: Time of day, anchor: bottom-left, offset: [12, 0], size: [96, 36],
         color: "#ffd95a"}
      - {kind: text, text: Time of day, anchor: bottom-left, offset: [114, -10], size: [70, 16], font_size: 11, align: left}
  - name: guide
    visible: false
    design: {width: 390, height: 390}
    elements:
      - kind: panel
        anchor: top-left
        offset: [12, 12]
        size: [216, 62]
        padding: [6, 10]
        background: "#070a2490"
        corner_radius: 12
        blocks_pointer: false
        stack: {direction: column, justify: center}
        children:
          - {kind: text, text: Carry a lantern, size: [fill, 20], font_size: 14, bold: true, align: left}
          - {kind: text, name: controls, size: [fill, fill], font_size: 11, align: left}
