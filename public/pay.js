// Opens Razorpay Checkout for the page's order, and posts its signed answer back to Procura.

/** @typedef {new (options: object) => { open(): void }} Checkout */

const form = /** @type {HTMLFormElement} */ (document.getElementById("checkout"));
const problem = /** @type {HTMLElement} */ (form.querySelector("[role=alert]"));

// On the document, because a live update replaces the button.
document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof Element) || !target.closest("[data-open-checkout]")) return;
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  problem.textContent = "";
  try {
    const Razorpay = await load();
    const { key, amount, currency, seller } = form.dataset;
    const order_id = field("order_id").value;
    new Razorpay({ key, order_id, amount, currency, name: seller, handler: confirm }).open();
  } catch {
    problem.textContent = "Razorpay Checkout could not be opened. Nothing was paid. Try again.";
  } finally {
    form.ariaBusy = "false";
  }
});

/**
 * Only on a click, so that looking at the page runs nobody else's code.
 * @returns {Promise<Checkout>}
 */
async function load() {
  if (!("Razorpay" in window)) {
    const script = document.createElement("script");
    script.src = form.dataset.script ?? "";
    await new Promise((resolve, reject) => {
      script.addEventListener("load", resolve);
      script.addEventListener("error", reject);
      document.head.append(script);
    });
  }
  return Reflect.get(window, "Razorpay");
}

/** @param {{ razorpay_payment_id: string, razorpay_signature: string }} answer */
function confirm(answer) {
  field("payment_id").value = answer.razorpay_payment_id;
  field("signature").value = answer.razorpay_signature;
  form.submit();
}

/** @param {string} name */
function field(name) {
  return /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
}
