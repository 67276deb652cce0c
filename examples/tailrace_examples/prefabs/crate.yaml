# A braced wooden crate, one unit wide.
format: 1
color: "#a8683a"
shape: {kind: box, size: [1, 1], corner_radius: 0.05}
collider: {friction: 0.4}
body: {density: 0.6}
children:
  - {name: panel, color: "#dba05f", shape: {kind: box, size: [0.76, 0.76]}}
  - {name: brace, rotation_deg: 45, color: "#a8683a", shape: {kind: box, size: [1.1, 0.13]}}
