// The page's embedded data. Each block is decompressed when it is first needed.

const ARRAY_TYPES = { uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array };

const hasBlock = (name) => getElement(`block-${name}`) !== null;

const documentParsed = new Promise((resolve) =>
  document.readyState === "loading" ? addEventListener("DOMContentLoaded", resolve) : resolve(),
);

const loadBlock = memoize(async (name) => {
  if (name.startsWith("posts-")) await documentParsed; // these blocks follow the script
  const { textContent, dataset } = getElement(`block-${name}`);
  const compressed = new Response(Uint8Array.fromBase64(textContent)).body;
  const response = new Response(compressed.pipeThrough(new DecompressionStream("gzip")));
  if (dataset.format === "json") return response.json();
  return new ARRAY_TYPES[dataset.format](await response.arrayBuffer());
});

const loadBlocks = (...names) => Promise.all(names.map(loadBlock));
