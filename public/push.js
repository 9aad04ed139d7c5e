// Subscribes this browser to Web Push, for the form that adds it as a channel. The subscription goes
// into the form's address field, and the form is then sent like any other that takes a passkey.

const field = /** @type {HTMLInputElement} */ (document.querySelector("[data-push-key]"));
const form = /** @type {HTMLFormElement} */ (field.form);
const problem = /** @type {HTMLElement} */ (form.querySelector("[role=alert]"));
let subscribed = false;

form.addEventListener("submit", async (event) => {
  if (subscribed) return;
  event.preventDefault();
  event.stopPropagation();
  problem.textContent = "";
  try {
    field.value = JSON.stringify(await subscribe(field.dataset.pushKey ?? ""));
    subscribed = true;
    // A form ignores this while its own submit event is still being handled.
    setTimeout(() => form.requestSubmit());
  } catch (error) {
    problem.textContent =
      error instanceof DOMException
        ? `This browser could not subscribe: ${error.message}`
        : /** @type {Error} */ (error).message;
  }
});

/** @param {string} key */
async function subscribe(key) {
  if (!window.PushManager || !navigator.serviceWorker) {
    throw new Error(
      "This browser cannot take notifications here. On an iPhone or iPad, add Procura to the Home Screen and open it from there.",
    );
  }
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error(
      "Notifications are blocked. Allow them in this site's settings, then try again.",
    );
  }
  await navigator.serviceWorker.register("/service-worker.js");
  const { pushManager } = await navigator.serviceWorker.ready;
  const earlier = await pushManager.getSubscription();
  // One that was made for another key, as after a new data directory, cannot be used or replaced.
  if (earlier && keyOf(earlier) !== key) await earlier.unsubscribe();
  return pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key });
}

/** @param {PushSubscription} subscription */
function keyOf({ options }) {
  const bytes = new Uint8Array(options.applicationServerKey ?? new ArrayBuffer(0));
  const base64 = btoa(String.fromCharCode(...bytes));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
