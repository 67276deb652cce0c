// The pictures on the start page's cards.

/** @import { Session } from "../stream/wire.js" */
import { thumbnailUrl } from "./api.js";

// A browser opens six connections to a host, and the lists must not wait behind pictures.
const THUMBNAILS_LOADING_MAX = 3;

let thumbnailsLoading = 0;
/** @type {{image: HTMLImageElement, url: string}[]} At most one for each card in view. */
const thumbnailsWanted = [];

/**
 * Each thumbnail costs a worker a frame, so only those in view and out of date are asked for.
 * @param {HTMLImageElement} image
 * @param {Session} session
 */
export function loadThumbnail(image, session) {
  const url = thumbnailUrl(session);
  const { top, bottom } = image.getBoundingClientRect();
  const isCurrent = image.getAttribute("src") === url && image.naturalWidth > 0;
  const isComing = !image.complete || thumbnailsWanted.some((wanted) => wanted.image === image);
  if (isCurrent || isComing || bottom < 0 || top > innerHeight) return;
  thumbnailsWanted.push({ image, url });
  loadNextThumbnail();
}

function loadNextThumbnail() {
  const wanted = thumbnailsLoading < THUMBNAILS_LOADING_MAX && thumbnailsWanted.shift();
  if (!wanted) return;
  const { image, url } = wanted;
  thumbnailsLoading++;
  image.onload = image.onerror = () => {
    image.classList.toggle("loaded", image.naturalWidth > 0);
    thumbnailsLoading--;
    loadNextThumbnail();
  };
  image.src = url;
}
