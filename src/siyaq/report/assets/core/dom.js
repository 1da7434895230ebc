// Creating elements. Text is inserted only as text nodes, never as markup.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

/** Apply an optional object of attributes, and append the children that are not empty or false. */
function populateElement(element, ...content) {
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  for (const child of content.flat(Infinity)) if (child) element.append(child);
  return element;
}

const createElementFactory = (createElement) =>
  new Proxy(
    {},
    {
      get:
        (_, tag) =>
        (...content) =>
          populateElement(createElement(tag), ...content),
    },
  );
/** `html.p({ class: "note" }, "text")` creates an element. */
const html = createElementFactory((tag) => document.createElement(tag));
const svg = createElementFactory((tag) => document.createElementNS(SVG_NAMESPACE, tag));

const getElement = (id) => document.getElementById(id);

function replaceContent(element, ...children) {
  element.replaceChildren();
  populateElement(element, children);
}

/** Wrap user text in <bdi>, so that its direction does not affect adjacent text. */
const isolateText = (text, lang) => html.bdi({ lang }, text);
const interleaveSeparator = (items, separator) =>
  items.filter(Boolean).flatMap((item, index) => (index ? [separator, item] : [item]));
const renderNote = (...children) => html.p({ class: "note" }, children);
const renderNotice = (...children) => html.p({ class: "notice" }, children);
const renderSection = (title, ...children) => html.section(html.h3(title), children);
const renderControls = (...children) => html.div({ class: "controls" }, children);
const renderColumns = (...children) => html.div({ class: "columns" }, children);
const renderField = (label, control) => html.label(html.span(label), control);

/** Render a menu of [value, text] options. */
const renderMenu = (label, id, options, selected, handleChange) =>
  renderField(
    label,
    html.select(
      { id, onchange: (event) => handleChange(event.target.value) },
      options.map(([value, text]) =>
        html.option({ value, selected: `${value}` === `${selected}` }, text),
      ),
    ),
  );

/** Render a menu that sets the state's `key`, and makes the further `changes`. */
const renderStateMenu = (label, key, options, selected, changes = {}) =>
  renderMenu(label, `menu-${key}`, options, selected, (value) =>
    navigateTo({ ...changes, [key]: value }),
  );

const STATUS_TIMEOUT_MS = 6000;
let statusTimer;

function showStatus(...content) {
  replaceContent(getElement("status"), content);
  clearTimeout(statusTimer);
  statusTimer = setTimeout(() => replaceContent(getElement("status")), STATUS_TIMEOUT_MS);
}
