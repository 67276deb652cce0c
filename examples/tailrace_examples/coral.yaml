# Reaction and diffusion (the Gray-Scott model), in expressions alone: there is no script.
# Two substances spread, and the second feeds on the first. The rates vary from left to right.
format: 1
description: Watch coral grow from two substances that spread and react, with no script at all.
players: 0
background: "#0a1024"
camera: {height: 2, aspect: 1.6, fit: cover, turn: portrait}

fields:
  brew:
    cells: [256, 160]
    rect: [-1.6, -1, 1.6, 1]
    channels: 2
    initial: "seed = noise(position * 9) * noise(position * 31) > 0.42; vec2(1 - seed / 2, seed / 2)"
    draw: {material: reef}
  rates:
    cells: [256, 160]
    rect: [-1.6, -1, 1.6, 1]
    channels: 2
    initial: |
      across = smoothstep(-1.7, 1.7, x + 0.35 * sin(2.2 * y));
      feed = mix(0.022, 0.058, across);
      vec2(feed, sqrt(feed) / 2 + 0.0012 + 0.0026 * y * y)

graphs:
  react:
    repeat: 6
    params: {spread: [0.2, 0.1]}
    nodes:
      - out: brew
        expr: |
          around = brew[1, 0] + brew[-1, 0] + brew[0, 1] + brew[0, -1] - 4 * brew;
          eaten = brew.x * brew.y * brew.y;
          brew + spread * around + vec2(rates.x * (1 - brew.x) - eaten, eaten - rates.y * brew.y)

materials:
  reef:
    color: |
      height = brew.y;
      slope = sample(brew, position + vec2(-0.008, 0.008)).y - height;
      hue = 0.62 + 0.38 * cos(vec3(0.3, 2.3, 4) + 0.85 * x + 0.4 * y + 0.6);
      body = smoothstep(0.13, 0.2, height);
      sea = #0a1024 + hue * height * 1.1;
      mix(sea, hue * (0.55 + 1.5 * height - 5 * slope), body)

screens:
  - name: caption
    design: {width: 390, height: 390}
    elements:
      - {kind: text, text: Just watch it grow., anchor: bottom-left, offset: [12, -10], size: [132, 26], font_size: 13,
         background: "#050b18b0", corner_radius: 13}
