import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { HTTPFacilitatorClient } from "@x402/core/server";
import { ExactEvmScheme } from "@x402/evm/exact/server";
import { paymentMiddleware, x402ResourceServer } from "@x402/express";
import express, { type Express } from "express";
import { keccak256, recoverTypedDataAddress } from "viem";

export const PAYEE = "0x209693Bc6afc0C5328bA36FaF03C514EF312287C";
export const NETWORKS = { base: "eip155:84532", arbitrum: "eip155:421614" } as const;

const types = {
  TransferWithAuthorization: [
    { name: "from", type: "address" },
    { name: "to", type: "address" },
    { name: "value", type: "uint256" },
    { name: "validAfter", type: "uint256" },
    { name: "validBefore", type: "uint256" },
    { name: "nonce", type: "bytes32" },
  ],
} as const;

async function listen(app: Express) {
  const server = app.listen(0, "127.0.0.1");
  await once(server, "listening");
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** A simulated facilitator. It checks the signature, terms, time and nonce, and has no chain or balances. */
function facilitator() {
  const spent = new Set<string>();
  async function fault({ paymentPayload, paymentRequirements: terms }: express.Request["body"]) {
    const { signature, authorization: message } = paymentPayload.payload;
    const { name, version } = terms.extra;
    const domain = {
      name,
      version,
      chainId: Number(terms.network.split(":")[1]),
      verifyingContract: terms.asset,
    };
    const primaryType = "TransferWithAuthorization";
    const signer = await recoverTypedDataAddress({
      domain,
      types,
      primaryType,
      message,
      signature,
    });
    // The contract also refuses an s in the upper half of the curve's order.
    if (signer !== message.from || Number.parseInt(signature[66], 16) > 7) return "bad_signature";
    if (message.to !== terms.payTo || message.value !== terms.amount) return "other_terms";
    const now = Date.now() / 1000;
    if (now <= Number(message.validAfter) || now >= Number(message.validBefore)) return "not_now";
    return spent.has(message.nonce) ? "nonce_used" : undefined;
  }
  const kinds = Object.values(NETWORKS).map((network) => ({
    x402Version: 2,
    scheme: "exact",
    network,
  }));
  return express()
    .use(express.json())
    .get("/supported", (_, answer) => answer.json({ kinds, extensions: [], signers: {} }))
    .post("/verify", async ({ body }, answer) => {
      const invalidReason = await fault(body);
      answer.json({ isValid: !invalidReason, invalidReason });
    })
    .post("/settle", async ({ body }, answer) => {
      const errorReason = await fault(body);
      const { from: payer, nonce } = body.paymentPayload.payload.authorization;
      if (!errorReason) spent.add(nonce);
      const transaction = errorReason ? "" : keccak256(nonce);
      answer.json({
        success: !errorReason,
        errorReason,
        transaction,
        network: body.paymentRequirements.network,
        payer,
      });
    });
}

/** The official server, selling `/base` and `/arbitrum` at one cent a call. */
export async function startPaidApi() {
  const settling = await listen(facilitator());
  // With no URL, the client would call a public facilitator.
  const resources = new x402ResourceServer(new HTTPFacilitatorClient({ url: settling.url }));
  const routes = Object.entries(NETWORKS).map(([path, network]) => {
    resources.register(network, new ExactEvmScheme());
    return [
      `GET /${path}`,
      { accepts: { scheme: "exact", price: "$0.01", network, payTo: PAYEE } },
    ];
  });
  const selling = await listen(
    express()
      .use(paymentMiddleware(Object.fromEntries(routes), resources))
      .get("/:network", (_, answer) => answer.json({ forecast: "rain" })),
  );
  const get = (path: string, payment?: string) =>
    fetch(`${selling.url}/${path}`, { headers: payment ? { "PAYMENT-SIGNATURE": payment } : {} });
  return {
    get,
    challenge: async (path = "base") => (await get(path)).headers.get("PAYMENT-REQUIRED"),
    stop() {
      for (const { server } of [selling, settling]) server.close().closeAllConnections();
    },
  };
}
