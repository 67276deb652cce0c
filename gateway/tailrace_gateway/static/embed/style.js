// The player element's style. As a script it is there before the first measurement, and needs no
// leave from the page's content security policy.

export const STYLE = new CSSStyleSheet();
STYLE.replaceSync(`
:host {
  position: relative;
  display: block;
  aspect-ratio: 16 / 9;
  contain: content;
  background: #080f16;
}

:host([hidden]), [hidden] {
  display: none !important;
}

:host(:fullscreen) {
  scroll-padding: env(safe-area-inset-top) env(safe-area-inset-right) env(safe-area-inset-bottom)
    env(safe-area-inset-left);
}

#stage, canvas, .hud-host {
  position: absolute;
  inset: 0;
  width: 100%;
  height: 100%;
  scroll-padding: inherit;
}

#stage {
  direction: ltr;
  -webkit-user-select: none;
  user-select: none;
  -webkit-tap-highlight-color: transparent;
}

.hud-host {
  pointer-events: none;
}

canvas {
  outline: none;
  touch-action: none;
  transition: opacity 0.4s;
}

/* It has no picture, but still takes the keys and the pointers that no control does. */
#stage.controller canvas {
  opacity: 0;
}

.spectating canvas {
  touch-action: auto;
}

#stage:is([data-state="lost"], [data-state="stalled"], [data-state="waiting"]) > * {
  opacity: 0.55;
}

#stage[data-form="card"] > * {
  opacity: 0.25;
}

::slotted(*) {
  position: relative;
}

/* Each is a small disc in a target that a finger can hit. chrome.js finds them a place. */
#buttons {
  position: absolute;
  top: var(--y, 0);
  left: var(--x, calc(50% - 22px));
  display: flex;
  pointer-events: none;
}

#buttons button {
  position: relative;
  display: block;
  box-sizing: border-box;
  width: 44px;
  height: 44px;
  padding: 0;
  border: 0;
  background: radial-gradient(circle, rgb(10 18 27 / 0.8) 13.5px, #0000 14.5px);
  color: inherit;
  opacity: 0.55;
  cursor: pointer;
  pointer-events: auto;
}

#buttons button:is(:hover, :focus-visible), #buttons [data-locked="true"] button {
  opacity: 1;
}

[part="fullscreen"]::before {
  content: "";
  position: absolute;
  inset: 16px 15px;
  border: 2px solid #e8f0f6;
  mask:
    linear-gradient(90deg, #000 35%, #0000 0 65%, #000 0),
    linear-gradient(#000 40%, #0000 0 60%, #000 0);
  mask-composite: intersect;
}

[part="sound"] {
  position: relative;
  color: #e8f0f6;
  font: 13px/1.3 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif;
}

[part="sound"] svg {
  display: block;
  height: 16px;
  margin: auto;
  fill: none;
  stroke: currentColor;
  stroke-width: 1.4;
  stroke-linecap: round;
  stroke-linejoin: round;
}

[part="sound"] :is([aria-pressed="true"] .on, [aria-pressed="false"] .off, span:empty) {
  display: none;
}

[part="sound"] input {
  position: absolute;
  top: 0;
  left: 44px;
  width: 84px;
  height: 44px;
  margin: 0;
  accent-color: #5fd4f4;
  opacity: 0;
  pointer-events: none;
}

.at-right [part="sound"] input {
  left: -128px;
}

[part="sound"]:is(:hover, :focus-within, .used) input {
  opacity: 1;
  pointer-events: auto;
}

[part="sound"] span {
  position: fixed;
  top: var(--y);
  left: var(--x);
  padding: 5px 12px;
  border-radius: 14px;
  background: rgb(10 18 27 / 0.88);
  white-space: nowrap;
  pointer-events: none;
}

.crowded:not(#buttons) {
  opacity: 0;
}

#notice {
  position: absolute;
  top: 50%;
  left: 50%;
  box-sizing: border-box;
  width: max-content;
  max-width: min(100% - 32px, 416px);
  padding: 10px 18px;
  border: 1px solid rgb(170 205 235 / 0.14);
  border-radius: 21px;
  background: rgb(10 18 27 / 0.93);
  box-shadow: 0 6px 24px rgb(0 0 0 / 0.3);
  color: #e8f0f6;
  font: 16px/1.45 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif;
  text-align: left;
  translate: -50% -50%;
  overflow-wrap: anywhere;
  pointer-events: none;
}

/* Not removed, since a screen reader announces changes only to a region that it already knows. */
#notice[data-form="none"] {
  opacity: 0;
}

#notice :is(p, pre):empty, #notice:not([data-form="card"]) slot {
  display: none;
}

#notice-title {
  display: flex;
  align-items: center;
  justify-content: center;
  gap: 10px;
  margin: 0;
  font-size: 0.9em;
  font-weight: 600;
}

#notice-advice {
  margin: 6px 0 0;
  color: #93a7b8;
  font-size: 0.92em;
}

#notice-cause {
  margin: 3px 0 0;
  color: #93a7b8;
  font: inherit;
  font-size: 0.78em;
  text-align: center;
  white-space: pre-wrap;
}

[data-form="chip"]:not([data-state="paused"]) #notice-title::before {
  content: "";
  flex: none;
  width: 11px;
  height: 11px;
  border: 2px solid rgb(170 205 235 / 0.14);
  border-top-color: #5fd4f4;
  border-radius: 50%;
  animation: spin 0.9s linear infinite;
}

#notice[data-form="card"] {
  min-width: min(100% - 32px, 384px);
  max-width: min(100% - 32px, 672px);
  max-height: max(100% - 150px, min(100% - 16px, 170px));
  padding: 24px;
  overflow: auto;
  background: #101b26;
  pointer-events: auto;
}

[data-form="card"] #notice-title {
  justify-content: start;
  font-size: 1.15em;
}

[data-form="card"] #notice-cause {
  margin-top: 14px;
  padding: 13px 14px;
  border-radius: 10px;
  background: #080f16;
  color: #ffc4c4;
  font: 0.8em/1.55 ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
  text-align: left;
}

@keyframes spin {
  to {
    rotate: 1turn;
  }
}

@media (prefers-reduced-motion: reduce) {
  *, ::before {
    animation: none !important;
    transition: none !important;
  }
}
`);
