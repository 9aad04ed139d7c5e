// The passkey ceremony, for forms marked data-passkey. It fills in the form's hidden fields and
// lets the browser submit it, so it works without the wasm bundle.

/** @typedef {{ challenge: string, rpId: string, credentialIds: string[] }} PasskeyRequest */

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
    const request = form.dataset.passkey ? JSON.parse(form.dataset.passkey) : await begin(form);
    field(form, "assertion").value = JSON.stringify(await sign(request));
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
 * Asks the server for a challenge over the draft, making a passkey first if there is none.
 * @param {HTMLFormElement} form
 * @returns {Promise<PasskeyRequest>}
 */
async function begin(form) {
  const draft = { draft: field(form, "draft").value };
  let request = await call("begin-signing", draft);
  if (request.credentialIds.length === 0) {
    await register();
    request = await call("begin-signing", draft);
  }
  field(form, "ceremony").value = request.ceremony;
  return request;
}

async function register() {
  const { ceremony, publicKey } = await call("begin-registration", {});
  publicKey.challenge = decode(publicKey.challenge);
  publicKey.user.id = decode(publicKey.user.id);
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
  await call("finish-registration", { ceremony, credential });
}

/** @param {PasskeyRequest} request */
async function sign({ challenge, rpId, credentialIds }) {
  const signed = /** @type {PublicKeyCredential} */ (
    await navigator.credentials.get({
      publicKey: {
        challenge: decode(challenge),
        rpId,
        userVerification: "required",
        allowCredentials: credentialIds.map((id) => ({ type: "public-key", id: decode(id) })),
      },
    })
  );
  const response = /** @type {AuthenticatorAssertionResponse} */ (signed.response);
  return {
    credentialId: signed.id,
    authenticatorData: encode(response.authenticatorData),
    clientDataJSON: encode(response.clientDataJSON),
    signature: encode(response.signature),
  };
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

/** @param {unknown} error */
function explain(error) {
  if (error instanceof DOMException && error.name === "NotAllowedError") {
    return "The passkey was not used, so nothing was signed. You can try again.";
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
