// View remembers which channel and lists the user has opened, so that they stay open across redraws.
export class View {
  // channel names the channel whose values are listed. It is empty if no channel is open.
  channel = "";
  // pageStarts holds the index of the first entity on each page of values, from the first page to the current one.
  #pageStarts = [0];
  // expanded holds the names of the lists that are shown in full.
  #expanded = new Set();
  #redraw;
  #refresh;

  // The redraw callback draws the latest state again. The refresh callback fetches a new state and draws it.
  constructor(redraw, refresh) {
    this.#redraw = redraw;
    this.#refresh = refresh;
  }

  get skip() {
    return this.#pageStarts.at(-1);
  }

  isExpanded(list) {
    return this.#expanded.has(list);
  }

  toggleList(list) {
    if (!this.#expanded.delete(list)) this.#expanded.add(list);
    this.#show(this.#redraw);
  }

  toggleChannel(name) {
    this.channel = name === this.channel ? "" : name;
    this.#pageStarts = [0];
    this.#show(this.#refresh);
  }

  // nextPage moves to the page that begins at index start. A second click before that page arrives does not
  // skip a page.
  nextPage(start) {
    if (start > this.skip) this.#pageStarts.push(start);
    this.#show(this.#refresh);
  }

  previousPage() {
    if (this.skip > 0) this.#pageStarts.pop();
    this.#show(this.#refresh);
  }

  #show(draw) {
    // Clear the selection, because patch would keep selected rows on the page even after the user has closed them.
    getSelection().removeAllRanges();
    draw();
  }
}
