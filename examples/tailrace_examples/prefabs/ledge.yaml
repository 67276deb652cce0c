# A one-way platform: jump up through it, and press down to drop back.
format: 1
color: "#f4d35e"
shape: {kind: box, size: [2.4, 0.2], corner_radius: 0.08}
collider: {one_way: true}
children:
  - &tassel {position: [-0.8, -0.22], color: "#f4d35e80", shape: {kind: circle, radius: 0.06}}
  - {<<: *tassel, position: [0, -0.22]}
  - {<<: *tassel, position: [0.8, -0.22]}
