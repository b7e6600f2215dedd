/** The changes that the person has drafted, as the page holds them. */
export type Draft = Record<string, never>;

/** Verdicts and previews of a draft. */
export const whatIfCalls = {};
