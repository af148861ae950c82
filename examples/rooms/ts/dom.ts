// These helpers insert strings only as text, so nothing that a player types becomes markup.

export function byId<E extends HTMLElement>(id: string): E {
  return document.getElementById(id) as E;
}

export function element(tag: string, className: string, ...children: (string | Node)[]): HTMLElement {
  const created = document.createElement(tag);
  created.className = className;
  created.append(...children);
  return created;
}

/** Is cheap enough to call on every frame, because it leaves an element alone if its text is right already. */
export function setText(id: string, text: string): void {
  const target = byId(id);
  if (target.textContent !== text) target.textContent = text;
}
