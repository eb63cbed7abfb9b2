// Text from a game reaches the page only as text nodes and properties, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Each option is a value, or a value and its label. The choice is kept if it is still offered.
export function offer(select, options, wanted = select.value) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  select.replaceChildren(...pairs.map(([value, label]) => new Option(label, value)));
  if (pairs.some(([value]) => value === wanted)) select.value = wanted;
  return select;
}
