// Procura behind real proxies, with the settings of docs/proxy.md. `make test-proxies` runs this.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { expect, test } from "@playwright/test";
import { startDemo } from "../scripts/demo-server.js";
import { agent, button, freePort, longForm, WORDS } from "./fixtures";

type Places = { dir: string; front: number; back: number };

function documented(language: string, { dir, front, back }: Places) {
  const [block] = readFileSync("docs/proxy.md", "utf8")
    .split(`\`\`\`${language}\n`)[1]
    .split("```");
  return block
    .replace("127.0.0.1:3000", `127.0.0.1:${back}`)
    .replace("listen 443", `listen 127.0.0.1:${front}`)
    .replaceAll("/etc/ssl/procura", dir)
    .replace(
      "procura.example {",
      `localhost:${front} {\nbind 127.0.0.1\ntls ${dir}/cert.pem ${dir}/key.pem`,
    );
}

function nginx(dir: string, server: string) {
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (it) => `${it}_temp_path ${dir}/${it};`,
  );
  const config = `daemon off; pid ${dir}/pid; events {} http { access_log off; ${folders.join(" ")} ${server} }`;
  writeFileSync(`${dir}/nginx.conf`, config);
  return spawn("nginx", ["-e", "stderr", "-c", `${dir}/nginx.conf`], { stdio: "inherit" });
}

const PROXIES = {
  nginx: (places: Places) => nginx(places.dir, documented("nginx", places)),
  "nginx with its defaults": ({ dir, front, back }: Places) =>
    nginx(
      dir,
      `server { listen 127.0.0.1:${front} ssl; ssl_certificate ${dir}/cert.pem; ssl_certificate_key ${dir}/key.pem;
      location / { proxy_pass http://127.0.0.1:${back}; } }`,
    ),
  Caddy(places: Places) {
    const file = `${places.dir}/Caddyfile`;
    writeFileSync(file, `{\nadmin off\nauto_https off\n}\n${documented("caddy", places)}`);
    return spawn("caddy", ["run", "--config", file], {
      env: { ...process.env, HOME: places.dir },
      stdio: "ignore",
    });
  },
};

test.use({ ignoreHTTPSErrors: true });

for (const [name, start] of Object.entries(PROXIES)) {
  test(`behind ${name}, pages are live and forms, uploads and MCP work`, async ({ page }) => {
    const places = {
      dir: mkdtempSync(`${tmpdir()}/proxy-`),
      front: await freePort(),
      back: await freePort(),
    };
    const [origin, direct] = [
      `https://localhost:${places.front}`,
      `http://127.0.0.1:${places.back}`,
    ];
    chmodSync(places.dir, 0o755);
    const certificate =
      "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost -keyout key.pem -out cert.pem";
    execFileSync("openssl", certificate.split(" "), { cwd: places.dir, stdio: "ignore" });
    const server = await startDemo([
      "--port",
      `${places.back}`,
      "--origin",
      origin,
      "--trusted-proxies",
      "1",
    ]);
    const proxy = start(places);
    try {
      await expect(async () =>
        expect(await page.request.get(`${origin}/healthz`)).toBeOK(),
      ).toPass();
      const made = await (
        await page.request.post(`${origin}/api/demo/mandates`, { data: { text: WORDS } })
      ).json();
      await page.goto(made.dashboardUrl);
      await agent(direct, made.agentToken).buy("ravi-spices", "TURMERIC");
      await expect(page.getByTestId("purchase-row")).toContainText("Paid");

      const headers = {
        authorization: `Bearer ${made.agentToken}`,
        accept: "application/json, text/event-stream",
      };
      const data = { jsonrpc: "2.0", id: 1, method: "tools/list" };
      expect(await (await page.request.post(`${origin}/mcp`, { headers, data })).text()).toContain(
        "search_catalog",
      );

      const rows = name.endsWith("defaults") ? 10 : 2000;
      const file = `sku,title,price,description\n${Array.from({ length: rows }, (_, n) => `T${n},Tea ${n},1,${"Malty. ".repeat(90)}`).join("\n")}`;
      await page.goto(`${origin}/seller/shops`);
      await page.getByLabel("Shop name").fill("Demo tea");
      await page.getByLabel("Payout address").fill("demo-seller@example.com");
      await page
        .getByLabel("Catalog file")
        .setInputFiles({ name: "tea.csv", mimeType: "text/csv", buffer: Buffer.from(file) });
      await button(page, /^Preview/).click();
      await button(page, /^(Open|Save)/).click();
      await expect(page.getByTestId("notice")).toContainText("Saved");

      await longForm(page, origin);
    } finally {
      // First, since Caddy waits for its event streams to end.
      await server.stop();
      if (proxy.kill()) await once(proxy, "exit");
      rmSync(places.dir, { recursive: true });
    }
  });
}
