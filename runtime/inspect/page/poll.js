// Fetches a page's state once a second, and reports in the page's "trouble" line when there is no state to be had.
import { byID, setText } from "./patch.js";

// Redrawing also pauses while a button or a link is held down. Otherwise a row that appeared or disappeared during a
// click would move the target from under the pointer.
const isPaused = () => byID("pause").checked || document.querySelector("button:active, a:active") !== null;

export class Poll {
  // latest holds the newest state, together with the query that fetched it.
  latest;
  // requestCount numbers the requests, so that a response is dropped if a newer request has been made.
  #requestCount = 0;
  #file;
  #query;
  #draw;

  // The query callback returns the parameters with which to ask for the file. The draw callback draws latest.
  constructor(file, query, draw) {
    this.#file = file;
    this.#query = query;
    this.#draw = draw;
  }

  // run refreshes the page for as long as it is open, except while it is hidden or paused.
  async run() {
    for (;;) {
      if (!document.hidden && !isPaused()) await this.refresh(isPaused);
      await new Promise((wake) => setTimeout(wake, 1000));
    }
  }

  // refresh fetches the state and draws it. The response is dropped if isUnwanted returns true when it arrives.
  async refresh(isUnwanted = () => false) {
    const request = ++this.#requestCount;
    const query = this.#query();
    const { state, error } = await this.#fetch(query);
    if (request !== this.#requestCount || isUnwanted()) return;
    setText("trouble", error ?? "");
    byID("trouble").hidden = !error;
    if (state) {
      this.latest = { state, query };
      this.#draw();
    }
  }

  // fetch returns an object with either the state or an error message for the user.
  async #fetch(query) {
    try {
      const response = await fetch(`${this.#file}?${new URLSearchParams(query)}`);
      return response.ok ? { state: await response.json() } : { error: await response.text() };
    } catch {
      return { error: "The game does not answer. This page will carry on when it is back." };
    }
  }
}
