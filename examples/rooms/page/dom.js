// Helpers that change the document. They insert strings only as text, so nothing that a player types becomes markup.

export function byId(id) {
  return document.getElementById(id);
}

// element creates an element. Each child is a string, a number or another element.
export function element(tag, className, ...children) {
  const created = document.createElement(tag);
  created.className = className;
  created.append(...children);
  return created;
}

// setText is cheap enough to call on every frame, because it leaves an element alone if its text is right already.
export function setText(id, text) {
  const target = byId(id);
  if (target.textContent !== String(text)) {
    target.textContent = text;
  }
}
