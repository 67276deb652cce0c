# A round bumper. It gives back more speed than it takes.
format: 1
color: "#ff5d73"
shape: {kind: circle, radius: 0.42}
collider: {elasticity: 1.25}
properties: {points: 100, color: "#ff5d73"}
children:
  - {sort_order: -3, color: "#ff5d7370", material: glow, shape: {kind: circle, radius: 0.95}}
  - {name: flash, scale: [0, 0], color: "#ffe9c4", material: glow, shape: {kind: circle, radius: 1.2}}
  - {color: "#1a1f45", shape: {kind: circle, radius: 0.34}}
  - {color: "#fff3dc", shape: {kind: circle, radius: 0.28}}
  - {color: "#c92f55", text: {text: "100", font_size: 0.22, bold: true}}
