// Calls the gateway, with the types of the OpenAPI document.

import createClient from "openapi-fetch";
import type { ErrorBody, ErrorCode, paths } from "./schema";

export const api = createClient<paths>();

// The gateway takes no POST that a form could have sent, even an empty one.
api.use({
  onRequest({ request: { method, headers } }) {
    if (method === "POST" && !headers.has("Content-Type"))
      headers.set("Content-Type", "application/json");
  },
});

/** `unreachable` means that no answer came at all. */
export class ApiError extends Error {
  constructor(
    readonly code: ErrorCode | "unreachable",
    message: string,
    /** The fields of the request that are at fault. */
    readonly fields: string[] = [],
  ) {
    super(message);
  }
}

interface Answer<T> {
  data?: T;
  error?: ErrorBody;
  response: Response;
}

/** The body of a successful answer. Anything else is thrown as an `ApiError`, or as the abort. */
export async function call<T>(request: Promise<Answer<T>>): Promise<T> {
  const { data, error, response } = await request.catch((cause: unknown) => {
    const isAbort = cause instanceof DOMException && cause.name === "AbortError";
    throw isAbort ? cause : new ApiError("unreachable", String(cause));
  });
  if (data !== undefined) return data;
  throw new ApiError(
    error?.error?.code ?? "internal",
    error?.error?.message ?? `HTTP ${response.status}`,
    error?.error?.details?.fields,
  );
}

/** The parameters of a route under `/api/sessions/{sid}`. */
export function inSession(sid: string): { params: { path: { sid: string } } } {
  return { params: { path: { sid } } };
}

/** `crypto.randomUUID` is missing on a page that is served remotely without TLS. */
export function newRequestId(): string {
  const words = crypto.getRandomValues(new Uint32Array(4));
  return Array.from(words, (word) => word.toString(36)).join("-");
}
