// el creates an element. String children become text nodes and are never parsed as HTML, so a player's name
// cannot inject markup.
export function el(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

export function button(label, onclick) {
  return Object.assign(el("button", "", label), { onclick });
}

// disclosure creates a button that expands or collapses a list.
export function disclosure(label, isOpen, onclick) {
  const node = button(label, onclick);
  node.setAttribute("aria-expanded", isOpen);
  return node;
}

// count formats a number as a whole number with thousands separators.
export function count(n) {
  return Math.round(n).toLocaleString("en");
}

// bytes formats a size in B, kB or MB.
export function bytes(n) {
  if (n >= 1e6) return `${(n / 1e6).toFixed(2)} MB`;
  if (n >= 1e3) return `${(n / 1e3).toFixed(1)} kB`;
  return `${n > 0 && n < 10 ? n.toFixed(1) : Math.round(n)} B`;
}
