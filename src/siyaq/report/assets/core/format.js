// Formats of numbers, dates and languages.

const countFormat = new Intl.NumberFormat("en");
const formatCount = (value) => countFormat.format(value);
const formatQuantity = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
const formatFixed = (value, digits) =>
  value
    .toFixed(digits)
    .replace(/^-(?=[0.]+$)/, "")
    .replace("-", "−");
const formatPercentValue = (value) =>
  formatFixed(100 * value, value && Math.abs(value) < 0.001 ? 2 : 1);
const formatPercent = (value) => (Number.isFinite(value) ? `${formatPercentValue(value)}%` : "–");
const formatRoundedPercent = (value) =>
  value > 0 && value < 0.005
    ? "<1%"
    : value < 1 && value >= 0.995
      ? ">99%"
      : `${Math.round(100 * value)}%`;
const formatPoints = (value) =>
  Number.isFinite(value) ? formatPercentValue(value).replace(/^(?=[\d.]*[1-9])/, "+") : "–";
const formatInterval = (low, high, formatBound = formatPercent) =>
  low == null ? "" : `${formatBound(low)} to ${formatBound(high)}`;
const formatQValue = (value) => (value < 0.001 ? "q < 0.001" : `q = ${value.toFixed(3)}`);
const capitalize = (text) => text.replace(/^./, (letter) => letter.toUpperCase());
const truncateText = (text, length) =>
  text.length > length
    ? `${text
        .slice(0, length - 1)
        .toWellFormed()
        .replace(/\ufffd$/, "")}…`
    : text;

const DATE_FORMATS = [
  { year: "numeric" },
  { year: "numeric", month: "short" },
  { year: "numeric", month: "short", day: "numeric" },
].map((style) => new Intl.DateTimeFormat("en-GB", { ...style, timeZone: "UTC" }));

/** Format an ISO year, month or day. */
const formatDate = (iso) => DATE_FORMATS[iso.split("-").length - 1].format(new Date(iso));

const languageNames = new Intl.DisplayNames("en", { type: "language" });
const getLanguageName = (code) =>
  !code || code === "und"
    ? "Not identified"
    : /^[a-z]{2,3}$/.test(code)
      ? languageNames.of(code)
      : code;

const RIGHT_TO_LEFT = new Set(["ar", "fa", "he", "ps", "sd", "ug", "ur", "yi"]);
const getTextDirection = (code) =>
  RIGHT_TO_LEFT.has(code) ? "rtl" : code === "en" ? "ltr" : "auto";
