// Buys through a throwaway demo server, exports its log, stops it, and checks the log offline.

import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { binary, startDemo } from "./demo-server.js";

const OUT = "target/demo";
const WORDS = "$60 a month on groceries and spices, ask me above $25, never electronics";

/** @param {string} text */
const step = (text) => console.log(`\n==> ${text}`);

/**
 * Runs a command as a person would type it, and fails unless it exits with `status`.
 * @param {string[]} args
 */
function procura(args, status = 0) {
  console.log(`$ procura ${args.join(" ")}`);
  const run = spawnSync(binary, args, { env: {}, encoding: "utf8" });
  if (run.status !== status) throw new Error(`It exited ${run.status}: ${run.stdout}${run.stderr}`);
  return run.stdout.trimEnd();
}

const { origin, dataDir, stop } = await startDemo();

/**
 * @param {string} path
 * @param {unknown} body
 * @param {Record<string, string>} headers
 */
async function post(path, body, headers = {}) {
  const request = { method: "POST", body: JSON.stringify(body), headers };
  return (await fetch(origin + path, request)).json();
}

const purchases = [];
try {
  step(`A mandate: ${WORDS}`);
  const { agentToken, readback } = await post("/api/demo/mandates", { text: WORDS });
  console.log(readback);

  step("The agent sends three carts. Payments go to the PayPal simulator.");
  for (const [sellerSlug, sku, wait] of [
    ["ravi-spices", "TURMERIC", 30],
    ["volt-electronics", "EARBUDS", 0],
    ["ravi-spices", "GIFT-SET", 0],
  ]) {
    const order = { sellerSlug, items: [{ sku, quantity: 1 }] };
    const headers = { authorization: `Bearer ${agentToken}`, "idempotency-key": randomUUID() };
    const purchase = await post(`/purchase?wait=${wait}`, order, headers);
    console.log(`${sku}: ${purchase.verdict}, ${purchase.state}, record ${purchase.audit.seq}`);
    purchases.push(purchase);
  }

  step("Export, while the server runs");
  mkdirSync(OUT, { recursive: true });
  writeFileSync(`${OUT}/receipt.jws`, purchases[0].receiptJws);
  writeFileSync(`${OUT}/trust.json`, procura(["audit", "trust", "--data-dir", dataDir]));
  for (const name of ["bundle", "forged"]) {
    console.log(procura(["audit", "export", "--data-dir", dataDir, "--out", `${OUT}/${name}`]));
  }
} finally {
  await stop();
}

step("The server and its data are gone. Verify.");
const verify = ["audit", "verify", "--trust", `${OUT}/trust.json`, "--bundle"];
console.log(procura([...verify, `${OUT}/bundle`, "--receipt", `${OUT}/receipt.jws`]));

step("Why were the earbuds blocked?");
const seq = String(purchases[1].audit.seq);
console.log(procura(["audit", "explain", "--bundle", `${OUT}/bundle`, "--seq", seq]));

step("Change one amount by a cent, and verify again");
const records = `${OUT}/forged/records.jsonl`;
const edited = readFileSync(records, "utf8").replace('"totalCents":450', '"totalCents":451');
writeFileSync(records, edited);
console.log(procura([...verify, `${OUT}/forged`], 1));
