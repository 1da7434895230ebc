// Folding text into the words that a search compares, as `siyaq.analysis.search.words` does.

const ACRONYMS = /(\b(?:US|WHO|IT)\b)/;
const LETTER_VARIANTS = { أ: "ا", إ: "ا", آ: "ا", ٱ: "ا", ى: "ي", ی: "ي", ة: "ه", ک: "ك" };
// The preposition على is kept, or it would be the name Ali.
const VARIANT_PATTERN = /(?<!\p{L})على(?!\p{L})|[أإآٱىیةک]/gu;
const URL_PATTERN = /(?:https?:\/\/|www\.)[!-~]+/g;
const WORD_PATTERN = new RegExp(
  [
    String.raw`(?<![\w.\/])@\w+`,
    String.raw`\p{sc=Han}`,
    String.raw`[\p{sc=Arabic}&&\p{L}]+`,
    String.raw`[\p{L}--[\p{sc=Han}\p{sc=Arabic}]]{3,}(?=\d)`,
    String.raw`(?:[[\p{L}\p{M}\p{N}]--[\p{sc=Han}\p{sc=Arabic}]]|(?<=[a-z])[&'](?=[a-z]))+`,
  ].join("|"),
  "gv",
);

/** Return `text` without the distinctions that a search ignores. Line breaks are kept. */
function normalizeText(text, simplified) {
  return text
    .replace(URL_PATTERN, " ")
    .normalize("NFKC")
    .replace(/[\p{Cf}\u0640\u064b-\u0652\u0670\ufe0f]/gu, "")
    .replace(/[À-ɏḀ-ỿ]/g, (letter) => letter.normalize("NFD")[0])
    .replace(VARIANT_PATTERN, (match) => LETTER_VARIANTS[match] ?? match)
    .replace(/[٠-٩۰-۹]/g, (digit) => digit.charCodeAt(0) % 16)
    .replace(/[\u3400-\u9fff]/g, (character) => simplified[character] ?? character)
    .replace(/#\w+/g, (tag) => tag.replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, " "))
    .replace(/\b(?:[A-Za-z]\.)+[A-Za-z]\b/g, (initials) => initials.replaceAll(".", ""))
    .replace(/ا{2,}/g, "ا")
    .replace(/([ب-ي])\1{2,}/g, "$1")
    .replaceAll("’", "'")
    .replace(/'s\b/gi, "")
    .split(ACRONYMS)
    .map((part, index) => (index % 2 ? part : part.toLowerCase()))
    .join("");
}

const foldText = (text, simplified = {}) =>
  normalizeText(text, simplified).match(WORD_PATTERN) ?? [];

/** Return the words of each text as 1 string, with a space before and after every word. */
const foldTexts = (texts, simplified) =>
  normalizeText(texts.map((text) => text.replaceAll("\n", " ")).join("\n"), simplified)
    .split("\n")
    .map((line) => ` ${line.match(WORD_PATTERN)?.join(" ") ?? ""} `);
