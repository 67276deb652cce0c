# A left flipper, whose pivot is at its origin. An instance with `scale: [-1, 1]` is a right one.
format: 1
sort_order: 2
children:
  - name: blade
    rotation_deg: -28
    body: {mass: 3}
    joints:
      - {kind: pivot, min_deg: 0, max_deg: 56}
      - {kind: motor, speed_deg: -600, max_torque: 900}
    children:
      - {position: [0.54, 0], color: "#ffc857", shape: {kind: capsule, size: [1.2, 0.12]}, collider: {elasticity: 0.15}}
  - {color: "#ffc857", shape: {kind: circle, radius: 0.1}}
  - {color: "#10203c", shape: {kind: circle, radius: 0.045}}
