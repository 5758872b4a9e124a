// Views build fresh elements, and `show` makes the page match them. A string only ever becomes a text node.

type Attributes = Readonly<Record<string, string | number>>;
export type Child = Node | string | null | false;

function fill<E extends Element>(element: E, attributes: Attributes, children: readonly Child[]): E {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children.filter((child) => child !== null && child !== false));
  return element;
}

export function html(tag: string, attributes: Attributes = {}, ...children: Child[]): HTMLElement {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

export const byId = <E extends HTMLElement>(id: string): E => document.getElementById(id) as E;

/** Puts a message in an element that is hidden while it has none. */
export function tell(id: string, message: string | null): void {
  byId(id).hidden = message === null;
  byId(id).textContent = message;
}

export function show(id: string, ...children: Child[]): void {
  match(byId(id), html('div', {}, ...children));
}

/** Changes only what differs, so that a selection, a tooltip and an open stack survive an update. */
function match(shown: Node, wanted: Node): void {
  const children = [...wanted.childNodes];
  while (shown.childNodes.length > children.length) shown.lastChild?.remove();
  for (const [index, child] of children.entries()) {
    const old = shown.childNodes[index];
    if (old?.nodeName !== child.nodeName) {
      if (old) old.replaceWith(child);
      else shown.appendChild(child);
    } else if (old instanceof Element) {
      matchAttributes(old, child as Element);
      match(old, child);
    } else if (old.nodeValue !== child.nodeValue) old.nodeValue = child.nodeValue;
  }
}

function matchAttributes(shown: Element, wanted: Element): void {
  for (const name of shown.getAttributeNames())
    if (name !== 'open' && !wanted.hasAttribute(name)) shown.removeAttribute(name);
  for (const { name, value } of wanted.attributes)
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
}
