export function sentenceCase(name: string) {
  const words = name
    .replaceAll("_", " ")
    .toLowerCase()
    .replace(/\bocr\b/, "OCR");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export const options = (names: readonly string[]) =>
  names.map((value) => ({ value, label: sentenceCase(value) }));

export const count = (number: number, noun: string, plural = `${noun}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

export const percent = (share: number) => `${Math.floor(share * 100)}%`;

export const when = (time: string) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const DOCUMENT_KINDS = ["PATENT", "OFFICE_ACTION", "PRODUCT_DOC", "LEGAL_TEXT", "OTHER"] as const;
