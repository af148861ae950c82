// Redraws by updating the nodes that are already on the page. Replacing the nodes would lose the user's selection,
// the keyboard focus and any click that has begun.

export const byID = (id) => document.getElementById(id);
export const fill = (id, nodes) => patch(byID(id), nodes);
export const setText = (id, text) => fill(id, [new Text(text)]);

// keyed gives a list item an identity, so that patch reuses the item's node when the list is reordered.
export function keyed(key, node) {
  node.dataset.key = key;
  return node;
}

// patch makes the children of parent match the nodes in wanted. Text that the user has selected is left unchanged.
function patch(parent, wanted) {
  const unmatched = byKey(parent.childNodes);
  const children = [];
  for (const [key, node] of byKey(wanted)) {
    const existing = unmatched.get(key);
    unmatched.delete(key);
    if (existing) update(existing, node);
    children.push(existing ?? node);
  }
  for (const node of unmatched.values()) {
    if (!isSelected(node)) node.remove();
  }

  // Put the children in order. Moving a node loses its selection and focus, so a selected or focused node stays
  // where it is and the other nodes move around it.
  let next = null;
  for (const node of children.reverse()) {
    const isInUse = () => isSelected(node) || node.contains(document.activeElement);
    const staysPut = node.parentNode === parent && (node.nextSibling === next || isInUse());
    if (!staysPut) parent.insertBefore(node, next);
    next = node;
  }
}

// byKey indexes nodes by tag name and key. Nodes that share both are told apart by their order.
function byKey(nodes) {
  const seen = new Map();
  const found = new Map();
  for (const node of nodes) {
    const kind = `${node.nodeName} ${node.dataset?.key ?? ""}`;
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    found.set(`${seen.get(kind)} ${kind}`, node);
  }
  return found;
}

// update copies the text, attributes, click handler and children of wanted to node.
function update(node, wanted) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== wanted.data && !isSelected(node)) node.data = wanted.data;
    return;
  }
  for (const name of node.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  node.onclick = wanted.onclick;
  patch(node, wanted.childNodes);
}

function isSelected(node) {
  const selection = getSelection();
  return selection.type === "Range" && selection.getRangeAt(0).intersectsNode(node);
}
