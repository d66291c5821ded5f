// Loads the cards' pictures: those on screen first, then the next screens, before anyone scrolls to them.
// Where a picture has a quick coarse version, a whole screen gets those before any is sharpened.

import { saving } from "./saving.js";

// Browsers keep six connections to a server; the rest stay free, so that a decision never queues behind a crop.
const AT_ONCE = 3;
const LOOK_AHEAD = "100% 0px 300% 0px";

export class Loader {
  #wanted = new Set();
  #addresses = new WeakMap();
  #busy = 0;

  constructor(scroller) {
    this.scroller = scroller;
    this.observer = new IntersectionObserver(
      (entries) => {
        for (const { target, isIntersecting } of entries)
          this.#wanted[isIntersecting ? "add" : "delete"](target);
        this.#next();
      },
      { root: scroller, rootMargin: LOOK_AHEAD },
    );
  }

  /** `addresses` go from coarse to sharp. */
  add(image, addresses) {
    this.#addresses.set(image, addresses);
    this.observer.observe(image);
  }

  clear() {
    this.observer.disconnect();
    this.#wanted.clear();
  }

  #next() {
    // A JPEG 2000 decode stalls the whole server: none starts during a decision, and sharp ones go singly.
    if (saving()) return void saving().then(() => this.#next());
    const view = this.scroller.getBoundingClientRect();
    function distance(image) {
      const { top, bottom } = image.getBoundingClientRect();
      const away = bottom > view.top ? top - view.top : view.bottom - bottom;
      return away + (image.src ? 1.5 * view.height : 0);
    }
    while (this.#busy < AT_ONCE && this.#wanted.size) {
      const image = [...this.#wanted].reduce((best, other) =>
        distance(other) < distance(best) ? other : best,
      );
      if (image.src && this.#busy) return;
      this.#load(image);
    }
  }

  #load(image) {
    const addresses = this.#addresses.get(image);
    this.#wanted.delete(image);
    this.observer.unobserve(image);
    this.#busy++;
    image.onload = image.onerror = ({ type }) => {
      this.#busy--;
      if (type === "load" && addresses.length) this.observer.observe(image);
      this.#next();
    };
    image.src = addresses.shift();
  }
}
