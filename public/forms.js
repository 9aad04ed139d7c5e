// What every form gains from a script: a double tap sends it once, a refusal gives back what was
// typed, and Back returns to it as it was left.

const TYPED = "procura-typed";
/** After this long, the person has probably stopped the page from loading. */
const SENDING_MS = 20_000;
/** The server's own limit on a form in a URL, which proxies and referrers have room for. */
const MAX_QUERY_CHARS = 3_000;
/** Hidden fields that change with each load, and so do not tell one form from another. */
const PER_LOAD = ["form_id", "earlier"];

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Field */
/** @typedef {{ form: string, values: [string, string][] }} Typed */

/**
 * Ignores the form's buttons until the next page has loaded.
 * @param {HTMLFormElement} form
 */
export function markSending(form) {
  form.ariaBusy = "true";
  setTimeout(() => form.removeAttribute("aria-busy"), SENDING_MS);
}

addEventListener(
  "submit",
  (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (form.ariaBusy === "true") {
      event.preventDefault();
      event.stopPropagation();
    } else if (isAction(form)) {
      remember(form);
    }
  },
  { capture: true },
);

addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (event.defaultPrevented) return;
  if (isAction(form)) markSending(form);
  if (form.dataset.resumeAt !== undefined) {
    const fields = [...new FormData(form)].filter(([, value]) => value !== "");
    const query = new URLSearchParams(fields.map(([name, value]) => [name, String(value)]));
    const pressed = event.submitter;
    if (pressed instanceof HTMLButtonElement && pressed.name === "from")
      query.set("from", pressed.value);
    if (String(query).length <= MAX_QUERY_CHARS)
      history.replaceState(null, "", `${form.dataset.resumeAt}&${query}`);
  }
});

// Back can bring a page back just as it was left.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) for (const form of document.forms) form.removeAttribute("aria-busy");
});

giveBack();

/** @param {HTMLFormElement} form */
function isAction(form) {
  return /^\/(actions\/|uploads)/.test(form.getAttribute("action") ?? "");
}

/** @param {HTMLFormElement} form */
function remember(form) {
  const typed = fieldsOf(form).filter((field) => !isBox(field) || field.checked);
  /** @type {Typed} */
  const kept = { form: identity(form), values: typed.map(({ name, value }) => [name, value]) };
  sessionStorage.setItem(TYPED, JSON.stringify(kept));
}

function giveBack() {
  /** @type {Typed | null} */
  const kept = JSON.parse(sessionStorage.getItem(TYPED) ?? "null");
  sessionStorage.removeItem(TYPED);
  const form = [...document.forms].find((form) => identity(form) === kept?.form);
  if (!kept || !form || !document.querySelector("[data-refusal]")) return;
  for (const field of fieldsOf(form)) {
    const values = kept.values.filter(([name]) => name === field.name).map(([, value]) => value);
    if (isBox(field)) field.checked = values.includes(field.value);
    else field.value = values[0] ?? field.value;
  }
  form.closest("details")?.setAttribute("open", "");
  addEventListener("load", () => form.scrollIntoView({ block: "center" }));
}

/**
 * What tells a form from the others on its page, such as each order's refund form.
 * @param {HTMLFormElement} form
 */
export function identity(form) {
  const hidden = [...form.querySelectorAll("input")].filter(
    ({ type, name }) => type === "hidden" && !PER_LOAD.includes(name),
  );
  return JSON.stringify([form.getAttribute("action"), ...hidden.map(({ value }) => value)]);
}

/**
 * The fields that a person fills in. A script cannot fill in a file.
 * @param {Element} parent
 * @returns {Field[]}
 */
export function fieldsOf(parent) {
  const fields = "input:not([type=hidden], [type=file], [type=password]), textarea, select";
  return [.../** @type {NodeListOf<Field>} */ (parent.querySelectorAll(fields))];
}

/**
 * @param {Field} field
 * @returns {field is HTMLInputElement & { type: "checkbox" | "radio" }}
 */
export function isBox(field) {
  return field.type === "checkbox" || field.type === "radio";
}
