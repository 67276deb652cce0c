// A constructed sheet needs no request, and no permission from the page's security policy.

export const SHEET = new CSSStyleSheet();
SHEET.replaceSync(`
  .window {
    all: initial;
    position: absolute;
    inset: 0;
    overflow: hidden;
    overflow: clip; /* or focusing a control that is half outside would scroll all of them */
    direction: ltr;
    visibility: inherit;
    pointer-events: none;
    forced-color-adjust: none;
    -webkit-user-select: none;
    user-select: none;
    -webkit-text-size-adjust: none;
    text-size-adjust: none;
    -webkit-touch-callout: none;
    -webkit-tap-highlight-color: transparent;
    -webkit-font-smoothing: antialiased;
    text-rendering: geometricPrecision;
    text-spacing-trim: space-all;
    text-autospace: no-autospace;
    font-kerning: normal;
    font-optical-sizing: none;
    font-synthesis: none;
  }

  .view, .element, .part, .run {
    position: absolute;
    left: 0;
    top: 0;
    box-sizing: border-box;
    transform-origin: 0 0;
  }

  :where(button) {
    all: unset;
  }

  .element {
    isolation: isolate;
    touch-action: none;
  }

  .part, .hit, .unseen {
    pointer-events: none;
  }

  .box {
    border: 0 solid;
  }

  .modules svg {
    display: block;
    width: 100%;
    height: 100%;
    shape-rendering: crispEdges;
  }

  .words, .unseen, .hit {
    position: absolute;
    inset: 0;
  }

  .unseen {
    overflow: hidden;
    opacity: 0;
  }

  .run {
    white-space: pre;
    line-height: 0;
    unicode-bidi: isolate-override;
  }

  /* It stands on the baseline, which is therefore 2em down whatever the font's own metrics. */
  .run::before {
    content: "";
    display: inline-block;
    height: 2em;
  }

  .words {
    font-family: sans-serif;
  }

  .takes-pointers:not(.occluded), .takes-pointers .hit:empty {
    pointer-events: auto;
    cursor: pointer;
  }

  .takes-pointers:is([data-kind="stick"], [data-kind="slider"]).held {
    cursor: grabbing;
  }

  .element > input, .scroller {
    position: absolute;
    z-index: 1;
    box-sizing: border-box;
    outline: none;
  }

  .element > input {
    margin: 0;
    padding: 0;
    border: 0;
    background: none;
    transform-origin: 0 0;
    pointer-events: inherit;
    -webkit-user-select: text;
    user-select: text;
  }

  .element > input::placeholder {
    color: inherit;
    opacity: 0.5;
  }

  .takes-pointers.element[data-kind="input"] {
    cursor: text;
  }

  .scroller {
    overflow: hidden auto;
    overflow-anchor: none;
    overscroll-behavior: contain;
    scrollbar-width: none;
    cursor: default;
  }

  .rows {
    position: relative;
    overflow: hidden;
    overflow: clip;
  }

  .element[data-kind="list"], .element[data-kind="row"] {
    touch-action: pan-y;
  }

  [data-kind="list"] > .knob {
    z-index: 2;
  }

  .pressable [data-kind="row"] {
    cursor: pointer;
  }

  .pressable:is(:focus-visible, .pad-focus) [aria-selected="true"]::after {
    background-color: #ffffff38;
    box-shadow: inset 0 0 0 2px #fff;
  }

  .knob {
    translate: var(--knob-x, 0) var(--knob-y, 0);
  }

  /* A tint of its own, since a button's fill may be in the frame. */
  button::after, .knob::after, [data-kind="row"]::after {
    content: "";
    position: absolute;
    inset: 0;
    border-radius: inherit;
    pointer-events: none;
    transition: background-color 80ms;
  }

  @media (hover: hover) {
    .pressable [data-kind="row"]:hover::after,
    button.takes-pointers:hover::after, .takes-pointers:hover .knob::after {
      background-color: #ffffff24;
    }
  }

  button.element.held::after, button.element:focus-visible:active::after {
    background-color: #00000038;
  }

  .element.held .knob::after {
    background-color: #ffffff50;
  }

  /* It is seen from across a room. */
  .element.pad-focus {
    outline: 3px solid #fff;
    outline-offset: 2px;
    box-shadow: 0 0 0 7px #000c;
  }

  /* Light between dark, so that it shows on any picture. */
  .element:focus-visible, .element:has(> input:focus) {
    outline: 2px solid #fff;
    outline-offset: 1px;
    box-shadow: 0 0 0 4px #000c;
  }
`);
