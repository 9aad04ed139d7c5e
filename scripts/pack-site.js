// Copies files into a folder, each with a Brotli and a gzip copy, for the binary to embed.
// Usage: node scripts/pack-site.js FOLDER FILE...

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";

const [folder, ...files] = process.argv.slice(2);
mkdirSync(folder, { recursive: true });
for (const file of files) {
  const bytes = readFileSync(file);
  const copy = join(folder, basename(file));
  // A file that is written again makes cargo build the server again.
  if (existsSync(copy) && readFileSync(copy).equals(bytes)) continue;
  writeFileSync(`${copy}.br`, brotliCompressSync(bytes));
  writeFileSync(`${copy}.gz`, gzipSync(bytes, { level: 9 }));
  writeFileSync(copy, bytes);
}
