import { createHash } from 'node:crypto';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';

const BUNDLED = { dagre: '@dagrejs/dagre', graphlib: '@dagrejs/graphlib', uplot: 'uplot' };

/** @param {string} source */
const hashOf = (source) => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

/** Makes the dashboard one page, whose policy lets it run its own script and style and reach only its own server. */
export async function bundleDashboard() {
  const { build } = await import('esbuild');
  const { outputFiles } = await build({
    entryPoints: ['src/dashboard/main.ts', 'src/dashboard/style.css'],
    outdir: 'dist',
    write: false,
    bundle: true,
    minify: true,
    logLevel: 'warning',
  });
  const [script, style] = outputFiles.map(({ text }) => text);
  const policy = `default-src 'none'; script-src ${hashOf(script)}; style-src ${hashOf(style)}; connect-src 'self'; img-src data:; base-uri 'none'`;
  const page = readFileSync('src/dashboard/page.html', 'utf8')
    .replace(
      '<!-- head -->',
      () => `<meta http-equiv="content-security-policy" content="${policy}"><style>${style}</style>`,
    )
    .replace('<!-- script -->', () => `<script>${script}</script>`);
  writeFileSync('dist/dashboard.html', page);
  for (const [name, folder] of Object.entries(BUNDLED))
    copyFileSync(`node_modules/${folder}/LICENSE`, `dist/${name}.LICENSE`);
}
