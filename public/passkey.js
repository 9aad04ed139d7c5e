// The passkey ceremony, for forms marked data-passkey. It fills in the form's hidden fields and
// lets the browser submit it, so it works without the wasm bundle.

/** @typedef {{ challenge: string, rpId: string, credentialIds: string[] }} PasskeyRequest */
/**
 * @typedef {Omit<PublicKeyCredentialCreationOptions, "challenge" | "user" | "excludeCredentials">
 *   & { challenge: string, user: { id: string, name: string, displayName: string },
 *     excludeCredentials?: { id: string }[] }} Registration
 */

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.dataset.passkey === undefined) return;
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  const problem = /** @type {HTMLElement} */ (form.querySelector("[role=alert]"));
  problem.textContent = "";
  form.ariaBusy = "true";
  try {
    if (!window.PublicKeyCredential) throw new Error("This browser cannot use passkeys here.");
    const answers = await ceremonies[form.dataset.ceremony ?? "approval"](form);
    for (const [name, value] of Object.entries(answers)) field(form, name).value = value;
    // form.submit() forgets which button was pressed.
    form.action = event.submitter?.getAttribute("formaction") ?? form.action;
    form.submit();
  } catch (error) {
    problem.textContent = explain(error);
  } finally {
    form.ariaBusy = "false";
  }
});

/**
 * Each gives the values of its form's hidden fields.
 * @type {Record<string, (form: HTMLFormElement) => Promise<Record<string, string>>>}
 */
const ceremonies = {
  approval: async (form) => ({ assertion: await sign(JSON.parse(form.dataset.passkey ?? "")) }),
  "sign-in": showPasskey,
  join: async (form) =>
    create(await call("begin-joining", { invitation: field(form, "invitation").value })),
  add: async () => create(await call("begin-adding-passkey", await showPasskey())),
  async mandate(form) {
    const draft = { draft: field(form, "draft").value };
    let request = await call("begin-signing", draft);
    if (request.credentialIds.length === 0) {
      await call("finish-registration", await create(await call("begin-registration", {})));
      request = await call("begin-signing", draft);
    }
    return { ceremony: request.ceremony, assertion: await sign(request) };
  },
};

async function showPasskey() {
  const request = await call("begin-sign-in", {});
  return { ceremony: request.ceremony, assertion: await sign(request) };
}

/** @param {{ ceremony: string, publicKey: Registration }} registration */
async function create({ ceremony, publicKey: given }) {
  const publicKey = {
    ...given,
    challenge: decode(given.challenge),
    user: { ...given.user, id: decode(given.user.id) },
    excludeCredentials: given.excludeCredentials?.map(({ id }) => descriptor(id)),
    // Signing in names no account, so the device must be able to find the passkey by itself.
    authenticatorSelection: /** @type {const} */ ({
      residentKey: "required",
      userVerification: "required",
    }),
  };
  const made = /** @type {PublicKeyCredential} */ (
    await navigator.credentials.create({ publicKey })
  );
  const response = /** @type {AuthenticatorAttestationResponse} */ (made.response);
  const credential = JSON.stringify({
    id: made.id,
    rawId: made.id,
    type: made.type,
    response: {
      attestationObject: encode(response.attestationObject),
      clientDataJSON: encode(response.clientDataJSON),
    },
  });
  return { ceremony, credential };
}

/** @param {PasskeyRequest} request */
async function sign({ challenge, rpId, credentialIds }) {
  const signed = /** @type {PublicKeyCredential} */ (
    await navigator.credentials.get({
      publicKey: {
        challenge: decode(challenge),
        rpId,
        userVerification: "required",
        allowCredentials: credentialIds.map(descriptor),
      },
    })
  );
  const response = /** @type {AuthenticatorAssertionResponse} */ (signed.response);
  return JSON.stringify({
    credentialId: signed.id,
    authenticatorData: encode(response.authenticatorData),
    clientDataJSON: encode(response.clientDataJSON),
    signature: encode(response.signature),
  });
}

/**
 * @param {string} action
 * @param {Record<string, string>} fields
 */
async function call(action, fields) {
  const response = await fetch(`/actions/${action}`, {
    method: "POST",
    body: new URLSearchParams(fields),
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error.message);
  return answer;
}

/**
 * @param {string} id
 * @returns {PublicKeyCredentialDescriptor}
 */
function descriptor(id) {
  return { type: "public-key", id: decode(id) };
}

/** @param {unknown} error */
function explain(error) {
  if (error instanceof DOMException && error.name === "NotAllowedError") {
    return "The passkey was not used, so nothing was signed. You can try again.";
  }
  if (error instanceof DOMException && error.name === "InvalidStateError") {
    return "This device has a passkey of yours already. Use another device, or a security key.";
  }
  return error instanceof Error ? error.message : String(error);
}

/**
 * @param {HTMLFormElement} form
 * @param {string} name
 */
function field(form, name) {
  return /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
}

/** @param {ArrayBuffer} bytes */
function encode(bytes) {
  const base64 = btoa(String.fromCharCode(...new Uint8Array(bytes)));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** @param {string} text */
function decode(text) {
  const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  return Uint8Array.from(binary, (character) => character.charCodeAt(0));
}
