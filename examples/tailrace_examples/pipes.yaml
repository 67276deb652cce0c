# Turn the tiles until water from the spring reaches every flower.
# Each card on the title screen holds the very board that is played.
format: 1
description: Turn the tiles until water from the spring reaches every flower.
players: 2
background: "#0e1b29"
scripts:
  - {use: Pipes, params: {sides: [3, 4, 5, 5, 6, 7]}}
  - use: Guide
    params:
      touch: Tap a tile to turn it.
      keys: "Click a tile, or use the arrows and Space.\nH\u00a0hints, R\u00a0restarts, L\u00a0leaves."
      gamepad: "The d-pad picks a tile, and A or X turns it.\nY hints, B leaves."

# The script fills each of these with tiles, from -1 to 1 both ways.
entities:
  - {name: level1, position: [0, 0]}
  - {name: level2, position: [3, 0]}
  - {name: level3, position: [6, 0]}
  - {name: level4, position: [9, 0]}
  - {name: level5, position: [12, 0]}
  - {name: level6, position: [15, 0]}

sounds:
  turn: {synth: [{wave: noise, frequency_hz: 2500, duration_s: 0.03, volume: 0.2}, {frequency_hz: 190, duration_s: 0.09, volume: 0.3}], pitch: [0.9, 1.1]}
  flow: {synth: {frequency_hz: 380, slide_to_hz: 760, notes: [0, 3, 7], note_s: 0.06, duration_s: 0.1, delay_s: 0.08, volume: 0.16}}
  click: {synth: {wave: triangle, frequency_hz: 700, slide_to_hz: 520, duration_s: 0.06, volume: 0.25}}
  won: {synth: {wave: triangle, frequency_hz: 523, notes: [0, 4, 7, 12, 16], note_s: 0.11, duration_s: 0.9, volume: 0.25}, priority: 1}

screens:
  - name: title
    variant: upright
    when: {max_aspect: 0.8}
    design: {width: 390, height: 700}
    elements:
      - kind: panel
        padding: 20
        stack: {direction: column, gap: 12, justify: center}
        children:
          - &title {kind: text, text: Pipes, size: [fill, 48], font_size: 38, bold: true}
          - &motto
            kind: text
            text: Turn the tiles, and water every flower.
            size: [fill, 24]
            color: "#8fb0c9"
          - &row
            kind: panel
            size: [fill, 176]
            stack: {direction: row, gap: 12, justify: center}
            children:
              - &card1
                <<: &card
                  kind: button
                  sound: click
                  size: [156, 176]
                  padding: [10, 10, 30, 10]
                  background: "#142537"
                  corner_radius: 16
                  border_width: 1
                  border_color: "#ffffff14"
                name: card1
                label: Level 1
                holds: {entity: level1, rect: [-1, -1, 1, 1]}
                children:
                  - &caption
                    kind: text
                    text: "1"
                    anchor: bottom-left
                    offset: [2, 24]
                    size: [18, 20]
                    font_size: 15
                    bold: true
                    align: left
                  - &meter
                    kind: progress
                    name: watered1
                    label: Watered
                    anchor: bottom-right
                    offset: [-2, 17]
                    size: [112, 6]
                    track_color: "#ffffff18"
                  - &best
                    kind: text
                    name: best1
                    visible: false
                    anchor: bottom-right
                    offset: [-2, 24]
                    size: [112, 20]
                    font_size: 12
                    bold: true
                    color: "#06222e"
                    background: "#7be495"
                    corner_radius: 10
                    blocks_pointer: false
              - &card2
                <<: *card
                name: card2
                label: Level 2
                holds: {entity: level2, rect: [-1, -1, 1, 1]}
                children:
                  - {<<: *caption, text: "2"}
                  - {<<: *meter, name: watered2}
                  - {<<: *best, name: best2}
          - <<: *row
            children:
              - &card3
                <<: *card
                name: card3
                label: Level 3
                holds: {entity: level3, rect: [-1, -1, 1, 1]}
                children:
                  - {<<: *caption, text: "3"}
                  - {<<: *meter, name: watered3}
                  - {<<: *best, name: best3}
              - &card4
                <<: *card
                name: card4
                label: Level 4
                holds: {entity: level4, rect: [-1, -1, 1, 1]}
                children:
                  - {<<: *caption, text: "4"}
                  - {<<: *meter, name: watered4}
                  - {<<: *best, name: best4}
          - <<: *row
            children:
              - &card5
                <<: *card
                name: card5
                label: Level 5
                holds: {entity: level5, rect: [-1, -1, 1, 1]}
                children:
                  - {<<: *caption, text: "5"}
                  - {<<: *meter, name: watered5}
                  - {<<: *best, name: best5}
              - &card6
                <<: *card
                name: card6
                label: Level 6
                holds: {entity: level6, rect: [-1, -1, 1, 1]}
                children:
                  - {<<: *caption, text: "6"}
                  - {<<: *meter, name: watered6}
                  - {<<: *best, name: best6}

  - name: title
    variant: wide
    when: {min_aspect: 0.8, max_aspect: 1.7}
    design: {width: 560, height: 520}
    elements:
      - kind: panel
        padding: 20
        stack: {direction: column, gap: 12, justify: center}
        children:
          - *title
          - *motto
          - &first_three {<<: *row, children: [*card1, *card2, *card3]}
          - &last_three {<<: *row, children: [*card4, *card5, *card6]}

  - name: title
    variant: widest
    when: {min_aspect: 1.7}
    design: {width: 760, height: 410}
    elements:
      - kind: panel
        stack: {direction: row, gap: 32, justify: center}
        children:
          - kind: panel
            size: [190, fill]
            stack: {direction: column, justify: center}
            children:
              - {<<: *title, size: [fill, 64], font_size: 48, align: left}
              - {<<: *motto, size: [fill, 48], align: left}
          - kind: panel
            size: [492, fill]
            stack: {direction: column, gap: 12, justify: center}
            children: [*first_three, *last_three]

  - name: play
    variant: upright
    visible: false
    when: {max_aspect: 0.62}
    design: {width: 390, height: 700}
    insets: {top: 146, bottom: 204}
    elements:
      - &board
        kind: panel
        name: board
        label: The board
        within: game
        padding: 12
        holds: {entity: level1, rect: [-1, -1, 1, 1]}
      - kind: panel
        anchor: top
        size: [330, 146]
        stack: {direction: column, gap: 6, justify: end}
        children: &status
          - {kind: text, name: level, text: Level 1, size: [fill, 42], font_size: 32, bold: true}
          - {kind: text, name: moves, text: 0 moves, size: [fill, 22], color: "#8fb0c9"}
          - {kind: text, text: Water every flower, size: [fill, 22], font_size: 15}
          - kind: progress
            name: watered
            label: Watered
            size: [80%, 8]
            color: "#45d0f5"
            track_color: "#ffffff18"
      - kind: panel
        anchor: bottom
        size: [330, 204]
        stack: {direction: column, gap: 12, justify: center}
        children:
          - &controls {kind: text, name: controls, size: [fill, 40], font_size: 13, color: "#8fb0c9"}
          - &hint
            <<: &button {kind: button, sound: click, size: [fill, 52], corner_radius: 14, background: "#223b54"}
            name: hint
            text: Hint
            font_size: 17
            bold: true
            color: "#06222e"
            background: "#45d0f5"
          - kind: panel
            size: [fill, 52]
            stack: {direction: row, gap: 12}
            children:
              - &levels {<<: *button, name: levels, text: Levels}
              - &restart {<<: *button, name: restart, text: Restart}

  - name: play
    variant: tablet
    visible: false
    when: {min_aspect: 0.62, max_aspect: 1}
    design: {width: 560, height: 760}
    insets: {top: 120, bottom: 100}
    elements:
      - *board
      - kind: panel
        anchor: top
        size: [360, 120]
        stack: {direction: column, gap: 4, justify: center}
        children: *status
      - kind: panel
        anchor: bottom
        size: [500, 100]
        stack: {direction: column}
        children: [*controls, {kind: panel, size: [fill, 52], stack: {direction: row, gap: 12}, children: [*levels, *restart, *hint]}]

  - name: play
    variant: wide
    visible: false
    when: {min_aspect: 1, max_aspect: 1.7}
    design: {width: 1000, height: 620}
    insets: {left: 225, right: 185}
    elements:
      - *board
      - kind: panel
        size: [225, fill]
        padding: 20
        stack: {direction: column, gap: 6, justify: center}
        children: *status
      - &buttons
        kind: panel
        anchor: right
        size: [185, fill]
        padding: 20
        stack: {direction: column, gap: 12, justify: center}
        children: [*hint, *restart, *levels, {<<: *controls, size: [fill, 92], font_size: 12, vertical_align: top}]

  - name: play
    variant: widest
    visible: false
    when: {min_aspect: 1.7}
    design: {height: 390}
    insets: {left: 160, right: 140}
    elements:
      - *board
      - kind: panel
        size: [160, fill]
        padding: [0, 4, 0, 16]
        stack: {direction: column, gap: 6, justify: center}
        children: *status
      - {<<: *buttons, size: [140, fill], padding: [0, 16, 0, 4]}

  - name: solved
    visible: false
    modal: true
    design: {width: 390, height: 390}
    elements:
      - {kind: panel, within: view, background: "#08111b99"}
      - kind: panel
        anchor: center
        size: [290, 228]
        padding: 16
        background: "#142537"
        corner_radius: 20
        border_width: 1
        border_color: "#ffffff22"
        stack: {direction: column, gap: 8, justify: center}
        children:
          - {kind: text, text: In full bloom, size: [fill, 36], font_size: 26, bold: true}
          - {kind: text, name: verdict, size: [fill, 30], color: "#8fb0c9", vertical_align: top}
          - {<<: *hint, name: next, text: Next level}
          - kind: panel
            size: [fill, 52]
            stack: {direction: row, gap: 12}
            children:
              - {<<: *button, name: again, text: Play again}
              - {<<: *button, name: menu, text: Levels}
