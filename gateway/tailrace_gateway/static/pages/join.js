// The page that turns a join code into a seat.

/** @import { Session } from "../stream/messages.d.ts" */
import { keepName, keptName } from "../embed/identity.js";
import { HOME, callGateway } from "../stream/calls.js";
import { sessionPath } from "./address.js";
import { find, setText } from "./dom.js";

const CODE_LENGTH = 6;

const code = find("#code", HTMLInputElement);
const name = find("#name", HTMLInputElement);
const control = find("#control", HTMLButtonElement);
const play = find("#play", HTMLButtonElement);

/** @typedef {{session: Session, ticket: string}} Found */

/** @type {{letters: string, found: Promise<Found | null>} | null} */
let asked = null;

/** Each wrong code counts against a limit, so the same one is asked about only when `again`. */
function lookUp(again = false) {
  const letters = code.value.replace(/[\s-]/g, "").toUpperCase();
  if (asked?.letters !== letters || again) asked = { letters, found: redeem(letters) };
  return asked.found;
}

/**
 * @param {string} letters
 * @returns {Promise<Found | null>}
 */
async function redeem(letters) {
  const path = `api/join?${new URLSearchParams({ code: letters })}`;
  try {
    const found = await (await callGateway({ url: HOME, token: "" }, "POST", path)).json();
    if (asked?.letters === letters) show(found.session, "");
    return found;
  } catch (error) {
    if (asked?.letters === letters) show(null, /** @type {Error} */ (error).message);
    return null;
  }
}

/**
 * @param {Session | null} session
 * @param {string} trouble
 */
function show(session, trouble) {
  const words = trouble && `${trouble[0].toUpperCase()}${trouble.slice(1).replace(/\.?$/, ".")}`;
  setText("#found", session ? `${session.scene.name} · ${room(session)}` : words);
  find("#found", HTMLElement).classList.toggle("wrong", Boolean(trouble));
  control.hidden = !(session?.scene.hasControllers && session.freeSeats);
  play.textContent = control.hidden ? "Join" : "Play on this screen";
  if (session && !session.freeSeats) play.textContent = "Watch";
  // Enter presses the first, which for a phone is the controller.
  const isPhone = matchMedia("(pointer: coarse)").matches;
  const [first, second] = isPhone && !control.hidden ? [control, play] : [play, control];
  first.classList.add("primary");
  second.classList.remove("primary");
  first.after(second);
}

/** @param {Session} session */
function room({ status, locked, freeSeats }) {
  if (status === "STATUS_FINISHED" || status === "STATUS_FAILED") return "the game is over";
  if (locked) return "the game has begun";
  return freeSeats ? `${freeSeats} ${freeSeats === 1 ? "seat" : "seats"} free` : "no seat free";
}

code.addEventListener("input", () => {
  if (code.value.replace(/[\s-]/g, "").length >= CODE_LENGTH) lookUp();
  else {
    asked = null;
    show(null, "");
  }
});
find("form", HTMLFormElement).addEventListener("submit", async (event) => {
  event.preventDefault();
  const wasShown = !find("#found", HTMLElement).matches(".wrong, :empty");
  const found = await lookUp(find("#found", HTMLElement).classList.contains("wrong"));
  if (found === null || !(wasShown || control.hidden)) return; // there is a choice to make first
  keepName(name.value.trim());
  const options = event.submitter === control ? "?controller" : "";
  const ticket = found.ticket && `#ticket=${found.ticket}`;
  location.assign(sessionPath(found.session.id) + options + ticket);
});

name.value = keptName();
code.value = location.pathname.split("/")[2] ?? "";
show(null, "");
if (code.value) lookUp();
(code.value ? name : code).focus();
