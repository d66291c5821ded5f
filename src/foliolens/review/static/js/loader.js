// Loads the cards' pictures: those on screen first, then the next screens, before anyone scrolls to them.

// Browsers keep six connections to a server; the rest stay free, so that a decision never queues behind a crop.
const AT_ONCE = 3;
const LOOK_AHEAD = "100% 0px 300% 0px";

export class Loader {
  #wanted = new Set();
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

  /** `image` has its address in `data-src`. */
  add(image) {
    this.observer.observe(image);
  }

  clear() {
    this.observer.disconnect();
    this.#wanted.clear();
  }

  #next() {
    const top = this.scroller.getBoundingClientRect().top;
    function distance(image) {
      const below = image.getBoundingClientRect().bottom - top;
      return below > 0 ? below : innerHeight - below;
    }
    while (this.#busy < AT_ONCE && this.#wanted.size) {
      const image = [...this.#wanted].reduce((best, other) =>
        distance(other) < distance(best) ? other : best,
      );
      this.#wanted.delete(image);
      this.observer.unobserve(image);
      this.#busy++;
      image.onload = image.onerror = () => {
        this.#busy--;
        this.#next();
      };
      image.src = image.dataset.src;
    }
  }
}
