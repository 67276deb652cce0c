# An arch whose foot is at its origin. An instance gives it a Door script.
format: 1
sort_order: -1
children:
  - {name: frame, position: [0, 0.6], color: "#39405e", shape: {kind: capsule, size: [1.8, 3.2]}}
  - {name: glow, position: [0, 0.6], color: "#8d7be0", shape: {kind: capsule, size: [1.4, 2.8]}}
  - name: opening
    position: [0, 0.6]
    color: "#d9d0ff"
    shape: {kind: capsule, size: [0.8, 2.2]}
    collider: {sensor: true}
