// Builds the page as one file inside the crate that serves it. With --check it only compares.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

process.chdir(import.meta.dirname);
const TARGET = "../crates/tepui-explore/page/index.html";

/** @param {string} path */
const read = (path) => readFileSync(path, "utf8").replaceAll("\r\n", "\n");
/** @param {string} text */
const hash = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

/** @param {string} entry */
async function bundle(entry) {
  const options = { bundle: true, minify: true, target: "es2023", lineLimit: 500 };
  const { outputFiles, metafile } = await build({
    ...options,
    entryPoints: [entry],
    metafile: true,
    write: false,
  });
  return { text: outputFiles[0]?.text ?? "", inputs: Object.keys(metafile.inputs) };
}

/** The licence of each library that went into the bundle. @param {string[]} inputs */
function notices(inputs) {
  const names = new Set(
    inputs.flatMap((input) => /^node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(input)?.[1] ?? []),
  );
  const notice = (/** @type {string} */ name) => {
    const licence = readdirSync(`node_modules/${name}`).find((file) => /^licen[cs]e/i.test(file));
    const { version } = JSON.parse(read(`node_modules/${name}/package.json`));
    return `${name} ${version}\n\n${read(`node_modules/${name}/${licence}`).trim()}`;
  };
  return [...names].sort().map(notice).join("\n\n\n");
}

const [script, style] = await Promise.all([bundle("src/main.ts"), bundle("src/style.css")]);
const policy =
  `default-src 'none'; script-src ${hash(script.text)}; style-src ${hash(style.text)}; ` +
  "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'";
/** @type {Record<string, string>} */
const parts = {
  policy: `<meta http-equiv="Content-Security-Policy" content="${policy}">`,
  style: `<style>${style.text}</style>`,
  script: `<script>${script.text}</script>`,
  notices: `<!--\nThe script of this page includes these libraries.\n\n\n${notices(script.inputs)}\n-->`,
};
const page = read("src/index.html").replace(/<!--(\w+)-->/g, (comment, name) => parts[name] ?? comment);

if (!process.argv.includes("--check")) {
  writeFileSync(TARGET, page);
} else if (read(TARGET) !== page) {
  console.error(`${TARGET} is out of date; run npm run build in explorer/, and commit it`);
  process.exitCode = 1;
}
