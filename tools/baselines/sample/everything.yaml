# A little of each kind of state that a checkpoint holds. What has a name comes to rest or follows
# a rule, so that its place is the same on any CPU.
format: 1
background: "#203040"
pixels_per_unit: 8
join_code: true
params: {step: 2}
leaderboards: {best: {keep: highest}}
layers: {solid: 1}
physics: {sleep_after: 0.5}
camera: {position: [0, 3], height: 8, speeds: {zoom: 0.001}}
atlases:
  blocks:
    image: blocks.png
    grid: {cell: [8, 8]}
    animations: {blink: {frames: [0, 1], duration_ms: 90}}
sounds:
  hum: {synth: {sustain: true}, loop: true, pitch: [0.9, 1.1]}
  tick: {synth: {}}
prefabs:
  crate: {shape: {kind: box, size: [0.5, 0.5]}, collider: {}, body: {}}
scripts: [{use: Keeper}, {use: Grab, params: {max_speed: 4}}, {use: Stir, params: {fluid: water, radius: 0.2, colors: [red]}}]

entities:
  - {name: floor, layer: solid, position: [0, -0.5], shape: {kind: box, size: [12, 1]}, collider: {}, grass: {density: 1}}
  - {name: marker, position: [0, 6], sound: hum, sprite: {atlas: blocks, animation: blink, sounds: [{animation: blink, play: tick}]}}
  - {name: rock, position: [3, 3], sprite: {image: blocks.png}, shape: {kind: pixels}, collider: {}}
  - {name: walker, position: [-5, 0.6], shape: {kind: capsule, size: [0.5, 1]}, collider: {sound: tick}, character: {}}
  - {name: bob, position: [-2, 4], shape: {kind: circle, radius: 0.2}, body: {}, joints: [{kind: pivot, anchor: [0, 1], min_deg: -20, max_deg: 20}]}
  - {position: [-4, 5], shape: {kind: box, size: [1, 0.1]}, collider: {one_way: true}, material: glow}
  - {position: [5, 5], tiles: {atlas: blocks, cell: [1, 1], rows: [[0, 1]]}, text: Kept}
  - {position: [4, 2], web: {anchors: [[1, 0], [0, -1]]}}
  - {position: [0, 5], particles: {rate: 5, simulated: true}, light: {kind: point}}

worldspaces:
  yard:
    rooms: {west: {rect: [-20, -2, 0, 12]}, east: {rect: [-10, -2, 20, 12]}}
    entities: [{name: post, position: [5, 1], shape: {kind: box, size: [0.2, 2]}}]

lighting: {ambient: gray, occluders: [solid]}
wind: {velocity: [1, 0], cells: [12, 8], rect: [-6, 0, 6, 8], obstacles: [solid]}
materials:
  glow: {color: "color * power", params: {power: 1}}

fields:
  solid: {cells: [16, 16], rect: [0, -1, 4, 3], distance: {layers: [solid]}}
  heat: {cells: [8, 8], rect: [-2, 0, 2, 4]}
graphs:
  cool: {params: {rate: 1}, nodes: [{out: heat, expr: "heat * rate"}]}
fluids:
  water: {cells: [16, 16], rect: [0, -1, 4, 3], obstacles: solid, fill: [[0, 0, 4, 1]], temperature: {}}

screens:
  - name: hud
    elements:
      - {name: bell, kind: button, size: [60, 30], offset: [20, 20], text: Ring}
      - {name: dial, kind: slider, anchor: bottom-left, size: [80, 20]}
      - {name: rows, kind: list, anchor: right, size: [40, 40]}
      - {name: chat, kind: input, anchor: bottom-right, size: [80, 20]}
