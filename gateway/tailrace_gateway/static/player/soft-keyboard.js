const CLOSING_MS = 1000; // a keyboard has slid away by then
const MARGIN_PX = 8;

/**
 * Some browsers make the page shorter while a phone's keyboard is open. The game would then be
 * laid out for a strip, perhaps in another variant. So the stage keeps its height while a field
 * has the focus, and slides up as far as it takes to show that field.
 * @param {HTMLElement} stage
 * @param {() => boolean} isTouched
 * @param {AbortSignal} signal
 */
export function followSoftKeyboard(stage, isTouched, signal) {
  const host = /** @type {ShadowRoot} */ (stage.getRootNode()).host;
  /** @type {HTMLElement | null} */
  let field = null;
  /** @type {{width: number, height: number} | null} */
  let kept = null;
  let timer = 0;

  const letGo = () => {
    kept = null;
    stage.style.height = stage.style.top = "";
  };
  const fit = () => {
    if (kept === null) return;
    const hasTurned = host.clientWidth !== kept.width;
    if (hasTurned || (field === null && host.clientHeight >= kept.height)) return letGo();
    const bottom = field
      ? field.getBoundingClientRect().bottom - stage.getBoundingClientRect().top
      : 0;
    const hidden = Math.min(bottom + MARGIN_PX, kept.height) - host.clientHeight;
    stage.style.top = `${-Math.max(hidden, 0)}px`;
  };
  const focused = (/** @type {Event} */ event) => {
    const [target] = event.composedPath();
    if (!(target instanceof HTMLInputElement) || !isTouched()) return;
    clearTimeout(timer);
    field = target;
    kept ??= { width: host.clientWidth, height: host.clientHeight };
    stage.style.height = `${kept.height}px`;
    fit();
  };
  const left = () => {
    if (field === null) return;
    field = null;
    timer = setTimeout(letGo, CLOSING_MS);
    fit();
  };
  // A move of the focus within the HUD's own tree is not told to the stage.
  const hud = stage.querySelector(".hud-host")?.shadowRoot;
  hud?.addEventListener("focusin", focused, { signal });
  hud?.addEventListener("focusout", left, { signal });
  stage.addEventListener("focusin", ({ target }) => target instanceof HTMLCanvasElement && left(), {
    signal,
  });
  const sizes = new ResizeObserver(fit);
  sizes.observe(host);
  signal.addEventListener("abort", () => {
    sizes.disconnect();
    letGo();
  });
}
